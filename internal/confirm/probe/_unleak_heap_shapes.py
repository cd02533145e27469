"""Describe a cycle that no finding explains."""

from __future__ import annotations

import types
from collections import deque

from _unleak_heap_graph import Graph
from _unleak_heap_marks import Marker
from _unleak_heap_objects import attributes, class_name, code_of, is_a, own_dict


def _name(value: object) -> str:
    code = code_of(value)
    return code.co_name if code else class_name(type(value))


def _step(holder: object, held: object) -> str:
    """Return the name under which one object has another, or nothing for a step not worth naming."""
    for name, child in attributes(holder).items():
        if child is held:
            return name
    if type(holder) is types.MethodType:
        return "__self__" if holder.__self__ is held else "__func__"
    if type(holder) is types.FunctionType:
        for name, cell in zip(holder.__code__.co_freevars, holder.__closure__ or ()):
            if cell is held:
                return name
    if is_a(holder, BaseException) and type(held) is types.TracebackType:
        return "__traceback__"
    if type(holder) is types.TracebackType:
        return "tb_frame" if type(held) is types.FrameType else ""
    if type(holder) is types.FrameType:
        return "f_back" if type(held) is types.FrameType else "f_locals"
    if is_a(held, type) and type(holder) is held:
        return "__class__"
    return "[...]" if any(is_a(holder, kind) for kind in (dict, list, tuple, set, deque)) else f"<{_name(holder)}>"


def _shortest(graph: Graph, start: int, part: set[int]) -> list[object]:
    """Return the objects of a shortest cycle through start, with start at both ends."""
    parents: dict[int, int] = {}
    pending = deque([start])
    while start not in parents:
        key = pending.popleft()
        for child in graph.edges[key]:
            if child in part and child not in parents:
                parents[child] = key
                pending.append(child)
    path = [start, parents[start]]
    while path[-1] != start:
        path.append(parents[path[-1]])
    return [graph.nodes[key] for key in reversed(path)]


def _spell(path: list[object]) -> tuple[str, ...]:
    names, holder = [], path[0]
    for held in path[1:]:
        closure = type(holder) is types.FunctionType and held is holder.__closure__
        if not closure and held is not own_dict(holder):
            if type(holder) is not types.CellType:
                names.append(_step(holder, held))
            holder = held
    return tuple(filter(None, names))


def shape(graph: Graph, marker: Marker, part: set[int]) -> tuple[str, tuple[str, ...], int] | None:
    """Return the type, the shortest chain and the number of the project's objects in a cycle."""
    tries = 8
    for sort in ("instance", "context", "code"):
        own = [key for key in part if marker.has(key, sort)]
        if own:
            name = min(_name(graph.nodes[key]) for key in own)
            named = [key for key in own if _name(graph.nodes[key]) == name]
            chains = (_spell(_shortest(graph, key, part)) for key in named[:tries])
            return name, min(chains, key=lambda chain: (len(chain), chain)), len(named)
    return None
