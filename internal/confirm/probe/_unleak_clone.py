"""Copy this process, so that its heap can be read while the program goes on.

`fork` will not do: its handlers hang OpenBLAS and run the program's code, and the program gets a
child to reap. The system call itself, with no flags, has none of that. A first copy makes a second
and ends, so that the one which stays is not the program's child even to `ps`.
"""

from __future__ import annotations

import gc
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain, compress, starmap
from time import monotonic, sleep
from typing import Any

from _unleak_heap_listing import FREE_THREADED
from _unleak_native import ctypes, libc

_signal: Any = __import__("_signal")
# Bound now, since gevent and its kin replace them.
_waitpid, _kill = os.waitpid, os.kill

_CLONE = {"x86_64": 56, "aarch64": 220}.get(os.uname().machine) if libc and sys.maxsize > 2**32 else None
_CLOSE_RANGE, _WAIT_ALL = 436, 0x40000000
_SET_NAME, _IS_SUBREAPER = 15, 37
_CORE_SIZE, _DATA_SIZE, _ADDRESS_SPACE = 4, 2, 9
TRIES = 8
STUCK_SECONDS, MOST_SECONDS, ORPHAN_SECONDS = 0.02, 30, 3600
MOST_PATIENCE = 2.0


def possible(namespace: str) -> bool:
    """Tell whether this process can be copied, and unleak, in its namespace of pids, can end the copy."""
    if not _CLONE or FREE_THREADED:
        return False
    try:
        return os.readlink("/proc/self/ns/pid") == namespace
    except OSError:
        return not namespace


@contextmanager
def signals_blocked() -> Iterator[None]:
    """Keep signals from this thread, and from the threads and copies that it starts meanwhile."""
    if not hasattr(_signal, "pthread_sigmask"):
        yield
        return
    mask = _signal.pthread_sigmask(_signal.SIG_BLOCK, _signal.valid_signals())
    try:
        yield
    finally:
        _signal.pthread_sigmask(_signal.SIG_SETMASK, mask)


def _clone() -> int:
    # One call that stays in C: no collection starts in the copy, and no thread sees the collector off.
    enabled: list[bool] = []
    results: list[Any] = []
    results.extend(
        chain(
            map(enabled.append, starmap(gc.isenabled, [()])),
            starmap(gc.disable, [()]),
            starmap(libc.syscall, [tuple(map(ctypes.c_long, (_CLONE, 0, 0, 0, 0, 0)))]),
            starmap(gc.enable, compress([()], enabled)),
        )
    )
    if results[2] == 0:
        gc.disable()
    return int(results[2])


def _detach() -> None:
    """Let go of all that the program or its peers could notice."""
    if libc.syscall(*map(ctypes.c_long, (_CLOSE_RANGE, 0, 2**32 - 1, 0))):
        for name in os.listdir("/proc/self/fd"):
            libc.close(int(name))
    for _ in range(3):
        libc.open(b"/dev/null", os.O_RDWR)
    # unleak may have tied the probe's thread to the processor that the program is busy on.
    processors = ctypes.create_string_buffer(1024)
    if libc.sched_getaffinity(libc.getppid(), ctypes.c_size_t(len(processors)), processors) == 0:
        libc.sched_setaffinity(0, ctypes.c_size_t(len(processors)), processors)
    libc.prctl(_SET_NAME, b"unleak-snapshot")
    # If memory runs out, the kernel is to take the copy and not the program.
    score = libc.open(b"/proc/self/oom_score_adj", os.O_WRONLY)
    libc.write(score, b"1000", ctypes.c_size_t(4))
    libc.close(score)
    limits = (ctypes.c_ulong * 2)()
    libc.setrlimit(_CORE_SIZE, limits)
    for resource in (_DATA_SIZE, _ADDRESS_SPACE):  # The program may have just met its soft limit.
        libc.getrlimit(resource, limits)
        limits[0] = limits[1]
        libc.setrlimit(resource, limits)
    sys.settrace(None)
    sys.setprofile(None)


def _try_locks() -> None:
    """Hang here and now, where the copy is made anew, if a thread that it lacks had a lock that it will need.

    That is common: a thread that writes to memory, or asks for more, waits there until the copy is made.
    """
    for _ in range(3):
        os.access("/", os.F_OK)  # It releases the GIL, which has a lock of its own and two sets of waiters.
    every_arena = getattr(libc, "mallinfo", None)
    if every_arena is not None:
        every_arena.restype = type("Totals", (ctypes.Structure,), {"_fields_": [("all", ctypes.c_int * 10)]})
        every_arena()


def _first_copy(announce: Callable[[int], None], work: Callable[[], None]) -> None:
    status = 1
    try:
        _detach()
        _try_locks()
        pid = _clone()
        if pid > 0:
            announce(pid)
            status = 0
        elif pid == 0:
            # unleak ends a copy that is stuck. This is for when unleak itself was killed.
            libc.signal(_signal.SIGALRM, None)
            _signal.pthread_sigmask(_signal.SIG_UNBLOCK, [_signal.SIGALRM])
            libc.alarm(ORPHAN_SECONDS)
            work()
    finally:
        libc._exit(status)


def _sleeps(pid: int) -> bool:
    with suppress(OSError), open(f"/proc/{pid}/stat", "rb") as stat:
        return stat.read().rpartition(b") ")[2].startswith(b"S")
    return False


def _reap(pid: int) -> int:
    """Return the first copy's wait status. It sleeps only if a thread that it lacks had a lock, or wanted the GIL."""
    began = awake = monotonic()
    while True:
        ended, status = _waitpid(pid, os.WNOHANG | _WAIT_ALL)
        if ended:
            return status
        if not _sleeps(pid):
            awake = monotonic()
        if monotonic() > min(awake + STUCK_SECONDS, began + MOST_SECONDS):
            _kill(pid, _signal.SIGKILL)
        sleep(0.002)


@contextmanager
def _undisturbed(seconds: float) -> Iterator[None]:
    """Have the other threads wait so long before they ask for the GIL. A copy that has their request waits for them."""
    usual = sys.getswitchinterval()
    if seconds <= usual:
        yield
        return
    sys.setswitchinterval(seconds)
    longer = sys.getswitchinterval()
    try:
        sleep(0.001)  # A thread that is waiting has the old interval until the GIL changes hands.
        yield
    finally:
        if sys.getswitchinterval() == longer:
            sys.setswitchinterval(usual + 1e-7)  # It is rounded down to microseconds.


def in_copy(announce: Callable[[int], None], work: Callable[[], None]) -> str:
    """Start work in a copy, whose pid is announced from another. Return why not, or nothing."""
    adopts = ctypes.c_int()
    libc.prctl(_IS_SUBREAPER, ctypes.byref(adopts))
    if adopts.value:
        return "the program adopts orphans, and would get the copy as its child"
    with signals_blocked():
        patience = 0.0
        for _ in range(TRIES):
            with _undisturbed(patience):
                began = monotonic()
                pid = _clone()
                if pid == 0:
                    _first_copy(announce, work)
                patience = min(2 * max(patience, monotonic() - began, STUCK_SECONDS), MOST_PATIENCE)
            if pid < 0:
                return f"the process cannot be copied: {os.strerror(ctypes.get_errno())}"
            if _reap(pid) == 0:
                return ""
    return "the copy of the process did not start"
