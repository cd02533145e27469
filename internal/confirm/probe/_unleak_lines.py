"""Tell whether the line of a finding has run, without a trace function, which the program would notice."""

from __future__ import annotations

import os
import sys
import types
from collections.abc import Iterator
from typing import Any

from _unleak_heap_listing import attribute_of_each
from _unleak_heap_marks import Project, Signature
from _unleak_native import ctypes

# In Python 3.11 on 64 bits: where a code object has `co_warmup`, and what that is before the first call.
_WARM_UP_OFFSET, _COLD = 52, -8


def _nested(code: types.CodeType) -> Iterator[types.CodeType]:
    yield code
    for constant in code.co_consts:
        if type(constant) is types.CodeType:
            yield from _nested(constant)


def _lines(code: types.CodeType) -> set[int | None]:
    if hasattr(code, "co_lines"):
        return {line for _, _, line in code.co_lines()}
    line, lines = code.co_firstlineno, set()
    for length, step in zip(code.co_lnotab[::2], code.co_lnotab[1::2]):
        if length:
            lines.add(line)
        line += step - 256 * (step > 127)
    return {*lines, line}


class Lines:
    """Knows nothing, and so takes every line to have run."""

    def ran(self, signature: Signature) -> bool:
        """Tell whether the finding's line may have run in this process, or before its fork."""
        return True


class _Monitored(Lines):
    """From Python 3.12. Each event is turned off at its place once it has come."""

    def __init__(self, project: Project, signatures: list[Signature], tool: int) -> None:
        self._project, self._tool = project, tool
        self._monitoring = monitoring = vars(sys)["monitoring"]
        self._waiting: dict[str, list[Signature]] = {}
        self._ran: set[int] = set()
        for signature in signatures:
            self._waiting.setdefault(signature.file, []).append(signature)
        self._names = tuple({os.path.basename(file) for file in self._waiting})
        monitoring.use_tool_id(tool, "unleak")
        monitoring.register_callback(tool, monitoring.events.PY_START, self._started)
        monitoring.register_callback(tool, monitoring.events.LINE, self._reached)
        monitoring.set_events(tool, monitoring.events.PY_START)

    def _started(self, code: types.CodeType, _offset: int) -> Any:
        name = code.co_filename
        if name.endswith(self._names) and (waiting := self._waiting.get(self._project.file(name))):
            if any(not _lines(code).isdisjoint(signature.lines) for signature in waiting):
                self._monitoring.set_local_events(self._tool, code, self._monitoring.events.LINE)
            if code.co_name == "<module>":  # A line with no instruction of its own would never be seen.
                compiled = set().union(*map(_lines, _nested(code)))
                self._ran.update(signature.index for signature in waiting if compiled.isdisjoint(signature.lines))
        return self._monitoring.DISABLE

    def _reached(self, code: types.CodeType, line: int) -> Any:
        waiting = self._waiting.get(self._project.file(code.co_filename), ())
        self._ran.update(signature.index for signature in waiting if line in signature.lines)
        return self._monitoring.DISABLE

    def ran(self, signature: Signature) -> bool:
        return signature.index in self._ran


class _Called(Lines):
    """Before Python 3.12 it is known only whether the function around the line was called.

    A code object then keeps a count of its calls (3.11), or the frame of the last one (3.9 and 3.10).
    """

    def __init__(self, project: Project) -> None:
        self._project = project
        self._uncalled: dict[int, list[types.CodeType]] = {}

    def ran(self, signature: Signature) -> bool:
        codes = self._uncalled.get(signature.index)
        if codes is None:
            codes = self._around(signature)
        if any(map(self._called, codes)):
            codes = []
        self._uncalled[signature.index] = codes
        return not codes

    def _around(self, signature: Signature) -> list[types.CodeType]:
        known = {id(code): code for code in attribute_of_each(types.FunctionType, "__code__")}
        outer = [code for code in known.values() if self._project.file(code.co_filename) == signature.file]
        found = [code for top in outer for code in _nested(top) if not _lines(code).isdisjoint(signature.lines)]
        # The first line of a definition is also run by the code around it, which may be gone.
        return [] if any(code.co_firstlineno in signature.lines for code in found) else found

    @staticmethod
    def _called(code: types.CodeType) -> bool:
        if sys.version_info >= (3, 11):
            return bool(ctypes.c_short.from_address(id(code) + _WARM_UP_OFFSET).value != _COLD)
        # The frame lies just before the list of weak references. While it is in use the code does not have it.
        if ctypes.c_void_p.from_address(id(code) + types.CodeType.__weakrefoffset__ - 8).value:
            return True
        in_use = attribute_of_each(types.FrameType, "f_code") + attribute_of_each(types.GeneratorType, "gi_code")
        frame: types.FrameType | None
        for frame in sys._current_frames().values():
            while frame is not None:
                in_use.append(frame.f_code)
                frame = frame.f_back
        return id(code) in map(id, in_use)


def watch(project: Project, signatures: list[Signature]) -> Lines:
    """Begin to note which lines run."""
    monitoring = vars(sys).get("monitoring")
    if signatures and monitoring:
        # The other ids are set aside for debuggers, coverage, profilers and optimizers.
        for tool in (4, 3):
            if monitoring.get_tool(tool) is None:
                return _Monitored(project, signatures, tool)
    elif signatures and ctypes and sys.maxsize > 2**32:
        return _Called(project)
    return Lines()
