"""Ties the probe to a process's life: start, fork, signals and each way of ending.

A process leaves `PID.running` in the probe's folder until it has written its report there.
"""

from __future__ import annotations

import atexit
import contextlib
import functools
import json
import os
import signal
import sys
import time
from types import FrameType
from typing import NoReturn

import _unleak_heap
import _unleak_tensors


class Process:
    """The probe's state in one process."""

    def __init__(self, folder: str) -> None:
        self.folder = folder
        with open(os.path.join(folder, "plan"), encoding="utf-8") as plan:
            self.watcher = _unleak_heap.Watcher(json.load(plan))
        self.inherits_tensors = False
        self.announce()

    def announce(self) -> None:
        self.pid = os.getpid()
        self.finishing = self.finished = False
        self.fatal_signal = 0
        self.marker = os.path.join(self.folder, f"{self.pid}.running")
        # The folder is gone if this process outlives the command.
        with contextlib.suppress(OSError), open(self.marker, "wb"):
            pass

    def forked(self) -> None:
        self.inherits_tensors = "torch" in sys.modules
        self.announce()
        self.watcher.reset()

    def write(self, kind: str, record: dict[str, object]) -> None:
        path = os.path.join(self.folder, f"{time.time_ns()}-{self.pid}")
        with contextlib.suppress(OSError):
            with open(path, "w", encoding="utf-8") as draft:
                draft.write(json.dumps({"pid": self.pid, **record}))
            os.replace(path, f"{path}.{kind}")

    def finish(self) -> None:
        # A fork made in C runs no handler, so its child still has the parent's counts.
        if self.finishing or self.pid != os.getpid():
            return
        self.finishing = True
        record: dict[str, object] = {}
        try:
            record.update(self.watcher.report())
            if not self.inherits_tensors:
                record["devices"] = _unleak_tensors.census()
        except (Exception, KeyboardInterrupt) as error:
            record["error"] = repr(error)
        self.write("report", record)
        with contextlib.suppress(OSError):
            os.remove(self.marker)
        self.finished = True
        if self.fatal_signal:
            os.kill(self.pid, self.fatal_signal)

    def terminate(self, number: int, _frame: FrameType | None) -> None:
        """Report, then die of the signal as the program would have."""
        # A program's own handler may call the one that it replaced, which would have been none.
        if signal.getsignal(number) != self.terminate:
            return
        if self.finishing and not self.finished:
            self.fatal_signal = number
            signal.signal(number, signal.SIG_DFL)
            return
        self.finish()
        signal.signal(number, signal.SIG_DFL)
        os.kill(os.getpid(), number)

    def sample(self, _number: int, _frame: FrameType | None) -> None:
        try:
            devices = _unleak_tensors.census()
        except Exception as error:  # Raised here, it would surface in the program.
            said = f"the census failed: {error!r}"
        else:
            self.write("sample", {"devices": devices})
            said = _unleak_tensors.describe(devices)
        # The signal may have interrupted a write to sys.stderr, which is not reentrant.
        with contextlib.suppress(OSError):
            os.write(2, f"unleak: process {self.pid}: {said}\n".encode())


def start(folder: str) -> None:
    """Watch this process, and those forked from it, until they end."""
    process = Process(folder)
    # Registered first, it runs after the program's own exit handlers.
    atexit.register(process.finish)
    leave = os._exit

    @functools.wraps(leave)
    def report_and_leave(status: int) -> NoReturn:
        try:
            process.finish()
        finally:
            leave(status)

    os._exit = report_and_leave
    if sys.platform != "win32":
        os.register_at_fork(after_in_child=process.forked)
        for number, handler in (
            (signal.SIGTERM, process.terminate),
            (signal.SIGHUP, process.terminate),
            (signal.SIGUSR2, process.sample),
        ):
            if signal.getsignal(number) == signal.SIG_DFL:
                signal.signal(number, handler)
    process.watcher.start()
