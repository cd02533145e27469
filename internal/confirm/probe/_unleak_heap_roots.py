"""Find, at exit, the live objects that only a finding's chain holds."""

from __future__ import annotations

import gc
import sys
import types
from collections.abc import Iterator
from typing import Any

from _unleak_heap_graph import Graph, reach
from _unleak_heap_marks import Marker, Project, Signature
from _unleak_heap_objects import ancestors, attributes, is_a, module_namespace, namespace


def _modules(project: Project) -> list[tuple[str, dict[str, Any]]]:
    """Return the file and the globals of the main module and of each of the project's."""
    found = []
    for name, module in list(sys.modules.items()):
        if is_a(module, types.ModuleType):
            members = module_namespace(module)
            path = members.get("__file__") or attributes(members.get("__loader__")).get("path")
            if project.file(path) or name == "__main__":
                found.append((project.file(path), members))
    return found


def _follow(value: Any, names: list[str]) -> Any:
    for name in names:
        scopes: list[Any] = [attributes(value), *map(namespace, ancestors(value if is_a(value, type) else type(value)))]
        if is_a(buffers := scopes[0].get("_buffers"), dict):  # nn.Module files some tensors here.
            scopes.append(dict(dict.items(buffers)))
        value = next((scope[name] for scope in scopes if name in scope), None)
    return value


def _named(members: dict[str, Any], dotted: str) -> list[Any]:
    """Return what a name stands for, and the wrappers of it that stand beside it."""
    *outer, last = dotted.split(".")
    if outer:
        members = attributes(_follow(members.get(outer[0]), outer[1:]))
    value = members.get(last)
    if type(value) is not types.FunctionType:
        return [value]
    return [other for other in members.values() if attributes(other).get("__wrapped__") is value] or [value]


def variables(project: Project, signatures: list[Signature]) -> dict[int, list[Any]]:
    """Return, by finding, what the variable at which its chain starts has now."""
    modules = _modules(project)
    found: dict[int, list[Any]] = {}
    for signature in signatures:
        if signature.kind == "variable":
            _, file, dotted, _ = signature.holder
            scopes = (members for path, members in modules if path == file)
            values = (_follow(value, signature.attributes) for scope in scopes for value in _named(scope, dotted))
            found[signature.index] = [value for value in values if value is not None]
    return found


def holders(signature: Signature, marker: Marker, among: set[int]) -> set[int]:
    """Return the ids of what instances have in the attribute at which a chain starts."""
    owners = (marker.nodes[key] for key in among if signature.holder in marker.of(key))
    return {id(_follow(owner, signature.attributes)) for owner in owners} & marker.nodes.keys()


def _stacks() -> list[Any]:
    """Return the variables of the functions that are still running, and of an uncaught exception."""
    found = [vars(sys).get("last_value"), vars(sys).get("last_traceback")]
    for top in sys._current_frames().values():
        frame: types.FrameType | None = top
        while frame is not None:
            if not str(frame.f_globals.get("__name__")).startswith("_unleak_"):
                found += frame.f_locals.values()
            frame = frame.f_back
    return found


def _frontier(package: str, stops: set[int]) -> set[int]:
    """Return the ids of the project's objects that one package's globals lead to."""
    modules = {name: module for name, module in list(sys.modules.items()) if is_a(module, types.ModuleType)}
    seen = set(map(id, modules.values())) | {id(module_namespace(module)) for module in modules.values()}
    inside = (module for name, module in modules.items() if name.partition(".")[0] == package)
    start = [value for module in inside for value in list(module_namespace(module).values())]
    return reach(start, seen, stops, functions=False)


def may_survive(signatures: list[Signature], marker: Marker, live: set[int]) -> list[Signature]:
    """Return the findings worth a walk of the whole heap: each object of their chain has a live candidate."""
    lasting = [signature for signature in signatures if signature.kind != "cycle"]
    marks = set().union(*map(marker.of, live)) if lasting else set()
    unread = ("attribute", "table", "variable", "")
    return [s for s in lasting if all(mark in marks or mark[0] in unread for mark in (s.holder, *s.chain))]


class Survivors:
    """The objects of a graph that are not garbage, and that the program cannot reach but through a finding.

    Two walks tell them. The first, from the libraries, stops at the project's objects.
    The second, from the project's globals and the running functions, stops at what the
    first has met and at the holders that the findings name.
    """

    def __init__(self, graph: Graph, marker: Marker, own: set[int], cut: set[int]) -> None:
        self._graph, self._marker = graph, marker
        program = [members for _, members in _modules(marker.project)]
        self._stops = own | set(map(id, program)) | cut
        used = {id(module) for name, module in list(sys.modules.items()) if name.startswith("_unleak_")}
        used |= {id(graph), id(graph.nodes)}
        registered = reach([sys.modules], used, self._stops, functions=False)
        unmet = graph.nodes.keys() - used - cut
        reach(program + _stacks(), used, cut, functions=True)
        # The walks pass over untracked objects, such as arrays: those that anything else refers to are in use.
        shared = graph.entries.union(*(graph.edges[key] for key in graph.nodes.keys() & used))
        used.update(key for key in shared if not gc.is_tracked(graph.nodes[key]))
        # The graph also has the references that the collector does not see.
        self._unused = (cut | unmet) - graph.closure(used & unmet, unmet) - graph.garbage
        self._native = (graph.entries - registered) & self._unused
        self._registered = registered & self._unused
        self._packages: dict[str, set[int]] = {"": registered}

    def _entries(self, signature: Signature) -> set[int]:
        if signature.kind == "hidden":
            return self._native
        if not signature.chain:
            return set()
        first = {key for key in self._native | self._registered if signature.chain[0] in self._marker.of(key)}
        if first - self._native and signature.package not in self._packages:
            self._packages[signature.package] = _frontier(signature.package, self._stops)
        return first & (self._native | self._packages.get(signature.package, set()))

    def parts(self, signature: Signature, starts: set[int] | None) -> Iterator[tuple[int, set[int]]]:
        """Yield each place where a finding's chain starts, with the unused objects that hang from it."""
        done: set[int] = set()
        for start in self._entries(signature) if starts is None else starts & self._unused:
            if start not in done:
                part = self._graph.closure([start], self._unused)
                done |= part
                yield start, part
