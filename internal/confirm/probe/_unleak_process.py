"""Ties the probe to a process's life: start, fork, requests, signals and each way of ending.

A process leaves `PID.running` in the probe's folder until its report is there.
"""

from __future__ import annotations

import _thread
import atexit
import contextlib
import functools
import json
import os
import sys
from _thread import get_ident
from time import monotonic, process_time, sleep, time_ns
from types import FrameType, TracebackType
from typing import Any, NoReturn

import _unleak_clone
import _unleak_errands
import _unleak_gauges
import _unleak_heap
import _unleak_requests
import _unleak_signals
import _unleak_snapshot
import _unleak_tensors
from _unleak_heap_listing import ByClass
from _unleak_native import Folder, HeldFolder

_signal: Any = __import__("_signal")

# How long a snapshot waits for the watcher to let go of what a collection is about to free.
BUSY_SECONDS = 5
# How long a process that is ending waits for unleak to end its copy.
DISMISSAL_SECONDS = 0.1


class Process:
    """The probe's state in one process."""

    def __init__(self, folder: str) -> None:
        with open(os.path.join(folder, "plan"), encoding="utf-8") as file:
            plan = json.load(file)
        self.supervisor = plan["supervisor"]
        self.copies = _unleak_clone.possible(self.supervisor["namespace"])
        self.folder = HeldFolder(folder, self.supervisor["pid"]) if self.copies else Folder(folder)
        self.watcher = _unleak_heap.Watcher(plan)
        self.is_child = self.inherits_tensors = False
        self.stand_ins: _unleak_signals.StandIns

    def announce(self) -> None:
        self.pid = os.getpid()
        self.finisher, self.finished = 0, False
        self.fatal_signal = 0
        self.snapshots = 0
        # While its memory is under this, a snapshot at exit would have no growth to show.
        self.quiet_below = 0
        self.errands = _unleak_errands.Errands(self.folder, self.pid, self.write)
        self.watcher.aside = self.errands if self.copies else None
        self.imports = _unleak_gauges.Imports(self.watcher.project)
        # The folder is gone if this process outlives the command.
        with contextlib.suppress(OSError):
            self.folder.write(f"{self.pid}.running", [])
        self.watcher.own_threads = _unleak_requests.listen(self.folder, self.pid, self.answer)
        self.write("start", {"copies": self.copies, "cuda": _unleak_gauges.cuda_bytes()})

    def forked(self) -> None:
        self.is_child, self.inherits_tensors = True, "torch" in sys.modules
        self.watcher.reset()
        self.announce()

    def write(self, kind: str, record: dict[str, object]) -> None:
        content = json.dumps({"pid": self.pid, **record}).encode()
        with contextlib.suppress(OSError):
            self.folder.write(f"inbox/{time_ns()}-{self.pid}.{kind}", [content])

    def answer(self, request: str) -> None:
        """Do what unleak asks, in the probe's thread."""
        try:
            if request.isdigit():
                self.end(int(request))
            elif request == "gauge" or self.finisher:
                self.write("answer", {"cuda": _unleak_gauges.cuda_bytes()})
            elif request in ("growth", "time") and self.imports.explain_growth():
                self.write("answer", {"cuda": _unleak_gauges.cuda_bytes(), "importing": True})
            else:
                self.snapshot_between_looks(request)
        except Exception as error:  # Uncaught, it would be printed among the program's output.
            self.write("answer", {"reason": request, "error": repr(error)})

    def snapshot_between_looks(self, reason: str) -> None:
        """Keep the watcher out until the copy is made, or its listing would pass for the holder of what it lists."""
        self.watcher.paused = True
        try:
            patience = monotonic() + BUSY_SECONDS
            while self.watcher.busy and monotonic() < patience:
                sleep(0.001)
            self.snapshot(reason)
        finally:
            self.watcher.paused = False

    def snapshot(self, reason: str, traceback: TracebackType | None = None) -> None:
        """Offer unleak the heap as it is now."""
        self.snapshots += 1
        rise = self.supervisor["rise"] if self.snapshots == 1 and reason == "growth" else 0
        self.quiet_below = rise and _unleak_gauges.host_bytes() + rise
        name = f"{self.pid}-{time_ns()}"
        record: dict[str, object] = {
            "reason": reason,
            "snapshot": name,
            "time": time_ns(),
            "cpu": round(process_time() * 1e9),
            "cuda": _unleak_gauges.cuda_bytes(),
        }

        def announce(copy: int) -> None:
            self.write("answer", {**record, "copy": copy, "blocks": sys.getallocatedblocks()})

        def work() -> None:
            _unleak_snapshot.serve(self.folder, name, self.watcher.project, traceback, self.copies)

        if not self.copies:
            announce(0)
            work()
        elif refusal := self.errands.start(announce, work):
            self.write("answer", {"reason": reason, "error": refusal})

    def quiet(self) -> bool:
        """Tell whether the one snapshot so far has been followed by no growth worth a second."""
        if not self.quiet_below or _unleak_gauges.uses_cuda():
            return False
        return 0 < _unleak_gauges.host_bytes() < self.quiet_below

    def last_snapshot(self) -> None:
        error = vars(sys).get("last_value")
        traceback = vars(sys).get("last_traceback")
        if traceback and _unleak_gauges.out_of_memory(error):
            self.snapshot("out of memory", traceback)
        elif self.quiet():
            self.dismiss_copy()
        elif self.snapshots:
            self.snapshot("exit", traceback)

    def dismiss_copy(self) -> None:
        """Have the one copy ended. The report and Python's exit write to most pages, which that would have doubled."""
        self.write("quiet", {})
        patience = monotonic() + DISMISSAL_SECONDS
        while self.folder.take(f"{self.pid}.heard") is None and monotonic() < patience:
            sleep(0.005)

    def report(self, devices: bool, record: dict[str, object]) -> None:
        def count_tensors(objects: ByClass) -> None:
            try:
                record["devices"] = _unleak_tensors.census(objects)
            except Exception as error:
                record["error"] = repr(error)

        try:
            record.update(self.watcher.report(count_tensors if devices else None))
        except (Exception, KeyboardInterrupt) as error:
            record["error"] = repr(error)
        self.write("report", record)
        self.folder.take(f"{self.pid}.running")

    def report_from_copy(self) -> bool:
        """Leave the report to a copy, so that the process need not wait for it. Tell whether that has begun."""
        record: dict[str, object] = {}
        on_device = _unleak_gauges.uses_cuda()
        if on_device:  # The census runs operators, which a copy must not do on a device.
            with contextlib.suppress(Exception):
                record["devices"] = _unleak_tensors.census()
        return self.errands.report(lambda: self.report(not (on_device or self.inherits_tensors), record))

    def awaited(self) -> bool:
        """Tell whether this is a worker whose report would keep its parent waiting, which may then end it."""
        return self.is_child and sys.getallocatedblocks() > _unleak_heap.MANY_BLOCKS and self.errands.welcome()

    def finish(self, hurried: bool = False) -> None:
        # A fork made in C runs no handler, so its child still has the parent's counts.
        if self.finisher or self.pid != os.getpid():
            return
        self.finisher = get_ident()
        self.write("ending", {})
        with contextlib.suppress(Exception, KeyboardInterrupt):
            self.last_snapshot()
        if not (self.copies and (hurried or self.awaited()) and self.report_from_copy()):
            self.report(not self.inherits_tensors, {})
        self.finished = True
        if self.fatal_signal:
            self.stand_ins.die(self.fatal_signal)

    def end(self, number: int, _frame: FrameType | None = None) -> None:
        """Report, then die of the signal as the program would have."""
        self.fatal_signal = number
        if self.finisher == get_ident() and not self.finished:
            return
        self.finish(hurried=True)
        while self.finisher and not self.finished and self.pid == os.getpid():
            sleep(0.005)
        self.stand_ins.die(number)

    def sample(self, _number: int, _frame: FrameType | None) -> None:
        try:
            devices = _unleak_tensors.census()
            self.write("sample", {"devices": devices})
            said = _unleak_tensors.describe(devices)
            if not self.finisher:
                self.snapshot("signal")
        except Exception as error:  # Raised here, it would surface in the program.
            said = f"the sample failed: {error!r}"
        # The signal may have interrupted a write to sys.stderr, which is not reentrant.
        with contextlib.suppress(OSError):
            os.write(2, f"unleak: process {self.pid}: {said}\n".encode())


def _watch_threads(process: Process) -> None:
    """Take a snapshot when a thread dies for want of memory. `threading` takes this for its default hook."""
    tell = vars(_thread)["_excepthook"]

    @functools.wraps(tell)
    def snapshot_and_tell(failure: Any) -> None:
        with contextlib.suppress(Exception):
            if _unleak_gauges.out_of_memory(failure.exc_value):
                process.snapshot("out of memory", failure.exc_traceback)
        tell(failure)

    vars(_thread)["_excepthook"] = snapshot_and_tell
    threading: Any = sys.modules.get("threading")
    if threading and threading.excepthook is tell:
        threading.excepthook = threading.__excepthook__ = snapshot_and_tell


def start(folder: str) -> None:
    """Watch this process, and those forked from it, until they end."""
    if not _unleak_signals.is_main_interpreter():
        return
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
    _watch_threads(process)
    process.announce()
    if sys.platform != "win32":
        os.register_at_fork(after_in_child=process.forked)
        if sys.version_info >= (3, 12):
            warning = _unleak_requests.ForkWarning()
            os.register_at_fork(before=warning.expect, after_in_child=warning.forget)
        handlers: dict[int, _unleak_signals.Handler] = {_signal.SIGUSR2: process.sample}
        handlers[_signal.SIGTERM] = handlers[_signal.SIGHUP] = process.end
        bells = process.supervisor["bells"] if process.copies else {}
        process.stand_ins = _unleak_signals.StandIns(handlers, {int(number): bell for number, bell in bells.items()})
    process.watcher.start()
