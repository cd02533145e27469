"""Find, at exit, the live objects that only a finding's chain holds."""

from __future__ import annotations

import gc
import sys
import types
from collections.abc import Iterator
from typing import Any

from _unleak_heap_graph import Graph, reach
from _unleak_heap_marks import Marker, Project, Signature
from _unleak_heap_objects import ancestors, attributes, is_a, module_namespace, namespace, own_dict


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
        scopes = [attributes(value), *map(namespace, ancestors(value if is_a(value, type) else type(value)))]
        scopes.append(attributes(value).get("_buffers") if is_a(attributes(value).get("_buffers"), dict) else {})
        value = next((scope[name] for scope in scopes if name in scope), None)
    return value


def variables(project: Project, signatures: list[Signature]) -> dict[int, list[Any]]:
    """Return, by finding, what the variable at which its chain starts has now."""
    modules = _modules(project)
    found: dict[int, list[Any]] = {}
    for signature in signatures:
        if signature.kind == "variable":
            _, file, dotted, _ = signature.holder
            first, *names = dotted.split(".")
            values = (_follow(members.get(first), names + signature.attributes) for p, members in modules if p == file)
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


class Survivors:
    """The objects of a graph that are not garbage, and that the program cannot reach but through a finding."""

    def __init__(self, graph: Graph, marker: Marker, own: set[int], starts: dict[int, set[int]]) -> None:
        self._graph, self._marker, self._starts = graph, marker, starts
        program = [members for _, members in _modules(marker.project)]
        cut = set().union(*starts.values())
        probe = {id(module) for name, module in list(sys.modules.items()) if name.startswith("_unleak_")}
        stops = own | set(map(id, program)) | cut
        self._library = stops | probe | {id(graph), id(graph.nodes)}
        reach([sys.modules], self._library)
        self._library -= stops
        used = self._library | self._only_held(cut)
        blocked = used - self._library
        reach(program + _stacks(), used)
        self._unused = graph.nodes.keys() - graph.garbage - (used - blocked)
        self._entries = graph.entries & self._unused

    def _only_held(self, cut: set[int]) -> set[int]:
        """Return the holders to stop at. A tensor that a variable has as well is in use, not a holder."""
        nodes = self._graph.nodes
        tensors = {key for key in cut if ("tensor", "", "", 0) in self._marker.of(key)}
        contexts = [nodes[key] for key in nodes if any(mark[0] == "context" for mark in self._marker.of(key))]
        shared = tensors & set(map(id, gc.get_referents(*contexts, *filter(None, map(own_dict, contexts)))))
        return (cut - shared) | set(map(id, contexts))

    def parts(self, signature: Signature) -> Iterator[set[int]]:
        """Yield the sets of unused objects that hang from where a finding's chain starts."""
        graph, unused = self._graph, self._unused
        if signature.index in self._starts:
            for start in self._starts[signature.index] & unused:
                yield graph.closure([start], unused)
        elif signature.kind == "hidden" or (signature.kind == "library" and signature.chain):
            done: set[int] = set()
            for entry in self._entries:
                if signature.kind == "library" and signature.chain[0] not in self._marker.of(entry):
                    continue
                if entry not in done:
                    part = graph.closure([entry], unused)
                    done |= part
                    yield part
