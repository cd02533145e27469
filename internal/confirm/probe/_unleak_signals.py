"""Stand in for the default action of some signals, for as long as the program leaves it that."""

from __future__ import annotations

import os
import sys
from _thread import get_ident
from collections.abc import Callable
from contextlib import suppress
from types import FrameType
from typing import Any

from _unleak_native import ctypes, libc

_signal: Any = __import__("_signal")
_faulthandler: Any = __import__("faulthandler")
_socket: Any = __import__("_socket") if libc else None
_set, _get = _signal.signal, _signal.getsignal

Handler = Callable[[int, "FrameType | None"], None]
_DUPLICATE_ABOVE, _FAR_DESCRIPTOR = 1030, 960
_RING_MICROS = 50_000


def is_main_interpreter() -> bool:
    """Tell whether this interpreter is the one that gets the signals."""
    try:
        _set(_signal.SIGINT, object())
    except ValueError:
        return False
    except TypeError:
        pass
    return True


class StandIns:
    """The probe's handlers. To the program each looks like `SIG_DFL`, and comes back when it sets that."""

    def __init__(self, handlers: dict[int, Handler], bells: dict[int, str]) -> None:
        self._handlers = handlers
        # A Python handler waits for a call into C to return. faulthandler's runs at once, and
        # writes to a socket of unleak's, which so learns of a process that ought to be ending.
        self._bells = {number: file for number, address in bells.items() if (file := self._connect(address)) >= 0}
        for number in handlers:
            if _get(number) == _signal.SIG_DFL:
                self.signal(number, _signal.SIG_DFL)
        _signal.signal, _signal.getsignal = self.signal, self.getsignal
        # Python forgets a signal that comes to a child just after its fork. A blocked one waits.
        self._held: dict[int, set[int]] = {}
        os.register_at_fork(before=self._hold, after_in_parent=self._release, after_in_child=self._release)

    def _hold(self) -> None:
        ours = {number for number, handler in self._handlers.items() if _get(number) is handler}
        self._held[get_ident()] = ours - _signal.pthread_sigmask(_signal.SIG_BLOCK, ours)

    def _release(self) -> None:
        _signal.pthread_sigmask(_signal.SIG_UNBLOCK, self._held.pop(get_ident(), ()))

    @staticmethod
    def _connect(address: str) -> int:
        with suppress(OSError):
            bell = _socket.socket(_socket.AF_UNIX, _socket.SOCK_DGRAM)
            try:
                # The kernel queues only ten writes, which one other process's ring is enough to fill.
                bell.setsockopt(_socket.SOL_SOCKET, _socket.SO_SNDTIMEO, bytes((ctypes.c_long * 2)(0, _RING_MICROS)))
                bell.connect("\0" + address)
                # The program's own descriptors get the numbers that they would have had.
                return int(libc.fcntl(bell.fileno(), _DUPLICATE_ABOVE, _FAR_DESCRIPTOR))
            finally:
                bell.close()
        return -1

    def _shown(self, handler: object) -> object:
        return _signal.SIG_DFL if any(handler is ours for ours in self._handlers.values()) else handler

    def getsignal(self, number: int, /) -> object:
        """Take the place of `signal.getsignal`."""
        return self._shown(_get(number))

    def signal(self, number: int, handler: object, /) -> object:
        """Take the place of `signal.signal`."""
        ours = self._handlers.get(number)
        if ours is None:
            return _set(number, handler)
        self._silence(number)
        try:
            return self._shown(_set(number, ours if handler is _signal.SIG_DFL else handler))
        finally:
            if number in self._bells and _get(number) is ours:
                _faulthandler.register(number, self._bells[number], all_threads=False, chain=True)

    def _silence(self, number: int) -> None:
        if number in self._bells and _get(number) is self._handlers[number]:
            _faulthandler.unregister(number)

    def die(self, number: int) -> None:
        """End the process by a signal, from any thread."""
        if libc:
            libc.signal(number, None)
        elif sys.platform != "win32":
            _set(number, _signal.SIG_DFL)
        os.kill(os.getpid(), number)
