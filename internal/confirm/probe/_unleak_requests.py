"""A thread that waits for unleak's requests, and that the program has no cause to notice."""

from __future__ import annotations

import _thread
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from itertools import chain, compress, repeat
from operator import not_
from time import sleep
from typing import Any

from _unleak_clone import signals_blocked
from _unleak_native import Folder

_warnings: Any = __import__("_warnings")
# Bound now, since gevent and its kin replace it.
_start_thread = _thread.start_new_thread

# Each poll takes the GIL from the program, so they thin out once requests have stopped coming.
POLL_SECONDS, BRISK_POLLS, CALM_SECONDS = 0.01, 50, 0.03


def listen(folder: Folder, pid: int, answer: Callable[[str], None]) -> bool:
    """Pass on what comes in `PID.request`, which unleak says by removing `PID.idle`. Tell whether that has begun."""

    def serve() -> None:
        idle = folder.path(f"{pid}.idle")
        with suppress(OSError):  # The folder is gone if this process outlives the command.
            if sys.platform == "linux":
                folder.write(f"{pid}.thread", [b"%d" % _thread.get_native_id()])
            while True:
                pauses = chain(repeat(POLL_SECONDS, BRISK_POLLS), repeat(CALM_SECONDS))
                # This stays in C and allocates nothing, so no collection runs the program's finalizers here.
                all(map(os.access, compress(repeat(idle), map(not_, map(sleep, pauses))), repeat(0)))
                folder.write(f"{pid}.idle", [])
                if request := folder.take(f"{pid}.request"):
                    answer(request.decode())

    try:
        folder.write(f"{pid}.idle", [])
        with signals_blocked():
            _start_thread(serve, ())
    except (OSError, RuntimeError):
        return False
    return True


def _threads() -> int:
    with suppress(OSError), open("/proc/self/stat", "rb") as stat:
        return int(stat.read().rpartition(b") ")[2].split()[17])
    return _thread._count() + 1


class ForkWarning:
    """From Python 3.12, `os.fork` warns if there is another thread. This filter takes that warning, once.

    It is given again unless the probe's thread is the only other. That cannot be told before the
    fork, at which OpenBLAS ends its own.
    """

    pattern = "is multi-threaded, use of fork"

    def __init__(self) -> None:
        self._filter = ("ignore", self, DeprecationWarning, None, 0)

    @staticmethod
    def _filters() -> list[Any]:
        filters: list[Any] = getattr(sys.modules.get("warnings"), "filters", _warnings.filters)
        return filters

    def expect(self) -> None:
        """Put the filter first."""
        self.forget()
        caller = sys._getframe().f_back
        # subprocess runs the handlers of a fork for its `preexec_fn`, but does not warn.
        if _thread._count() <= 1 and not (caller and caller.f_code.co_name == "_execute_child"):
            self._filters().insert(0, self._filter)

    def forget(self) -> None:
        """Take the filter out."""
        with suppress(ValueError):
            self._filters().remove(self._filter)

    def match(self, text: str) -> bool:
        """Do for a filter what a regular expression does."""
        if self.pattern not in text:
            return False
        self.forget()
        if _threads() > 2:
            _warnings.warn(text, DeprecationWarning, 2)
        return True
