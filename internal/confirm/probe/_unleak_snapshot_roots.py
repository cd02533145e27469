"""The places from which a snapshot's paths start: the globals of modules and the locals of calls."""

from __future__ import annotations

import sys
import types
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from _unleak_heap_marks import Project
from _unleak_heap_objects import CODE_ATTRIBUTES, attributes, code_of, is_a, module_namespace

# More suspended calls of one function than this are what some holder has, and not roots.
FEW_CALLS = 2
_HAS_LOCALS = 1


def code_name(code: types.CodeType) -> str:
    """Return the dotted name of a function."""
    return str(getattr(code, "co_qualname", code.co_name)).replace("<locals>.", "")


def frame_of(value: Any) -> types.FrameType | None:
    """Return the frame of a generator or a coroutine that has not finished, or a frame itself."""
    name = CODE_ATTRIBUTES.get(id(type(value)), "__code__")
    frame: types.FrameType | None = None
    if name != "__code__":
        frame = value if name == "f_code" else getattr(value, name.replace("code", "frame"))
    return frame


def _stack(frame: types.FrameType | None) -> Iterator[types.FrameType]:
    while frame is not None:
        yield frame
        frame = frame.f_back


class Roots:
    """Each root is a dict. One is made for the locals of each call."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._frames: dict[int, types.FrameType] = {}
        self.legend: list[dict[str, object]] = []
        self.made: list[dict[str, Any]] = []
        self.namespaces: set[int] = set()

    def find(self, generators: list[Any], traceback: types.TracebackType | None) -> None:
        """Find the roots: modules, then the calls that an exception has ended, that run, and that are suspended."""
        self._add(sys.modules, "", "hidden", "")
        for name, module in list(sys.modules.items()):
            if is_a(module, types.ModuleType) and type(name) is str:
                members = module_namespace(module)
                path = members.get("__file__") or attributes(members.get("__loader__")).get("path")
                sort = "hidden" if name.startswith("_unleak_") else "module"
                self._add(members, name, sort, self._project.file(path), own=name == "__main__")
        ended = []
        while traceback is not None:
            ended.append(traceback.tb_frame)
            traceback = traceback.tb_next
        self._add_calls(ended)
        for top in sys._current_frames().values():
            self._add_calls(list(_stack(top))[::-1])
        suspended = defaultdict(list)
        for generator in generators:
            code = code_of(generator)
            if code and self._project.file(code.co_filename):
                suspended[id(code)].append(generator)
        for calls in suspended.values():
            for frame in filter(None, map(frame_of, calls if len(calls) <= FEW_CALLS else ())):
                self._add_calls([frame])

    def _add(self, members: dict[str, Any], name: str, sort: str, file: str, own: bool = False, **more: int) -> None:
        self.namespaces.add(id(members))
        self.legend.append({"address": id(members), "name": name, "sort": sort, "file": file, "own": own, **more})

    def _add_calls(self, frames: list[types.FrameType]) -> None:
        depth = 0
        for frame in frames:
            code = frame.f_code
            if id(frame) in self._frames or str(frame.f_globals.get("__name__")).startswith("_unleak_"):
                continue
            self._frames[id(frame)] = frame
            file, own = self._project.file(code.co_filename), frame.f_globals.get("__name__") == "__main__"
            # Code that runs at module level has globals, which are a module's unless runpy or exec made them.
            members = dict(frame.f_locals) if code.co_flags & _HAS_LOCALS else frame.f_globals
            if members is not frame.f_globals:
                self.made.append(members)
            name = f"{code_name(code)}()" if members is not frame.f_globals else str(members.get("__name__"))
            sort = "call" if members is not frame.f_globals else "module"
            self._add(members, name, sort, file, own, line=code.co_firstlineno, at=frame.f_lineno or 0, depth=depth)
            depth += sort == "call" and bool(file or own)
