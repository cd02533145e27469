"""A part of the heap as a graph of ids, and what of it nothing else refers to."""

from __future__ import annotations

import gc
import sys
import types
from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator
from itertools import chain, compress, repeat
from operator import eq, sub
from typing import Any

from _unleak_heap_objects import hidden_referents, is_a

# A walk that is cut short takes the rest for alive, so it can only report less.
MOST_OBJECTS = 300_000
ATOMS = {id(kind) for kind in (str, bytes, int, float, bool, type(None), types.CodeType)}


def _counts(nodes: dict[int, Any]) -> Iterator[int]:
    return map(sys.getrefcount, nodes.values())


_OWN_REFERENCES = next(_counts({0: []}))
_BUILTINS = vars(sys.modules["builtins"])


def _compound(values: list[Any]) -> list[Any]:
    kinds = list(map(id, map(type, values)))
    wanted = set(kinds) - ATOMS
    return list(compress(values, map(wanted.__contains__, kinds))) if wanted else []


def walk(nodes: dict[int, Any], enters: Callable[[Any], bool], hidden: bool) -> None:
    """Add to nodes what they lead to, short of modules and their globals."""
    pending = list(nodes.values())
    namespaces = set()
    while pending and len(nodes) < MOST_OBJECTS:
        value = pending.pop()
        if type(value) is types.FunctionType:
            namespaces.add(id(value.__globals__))
        elif type(value) is types.FrameType:
            namespaces.add(id(value.f_globals))
        children = gc.get_referents(value) + (hidden_referents(value) if hidden else [])
        for child in _compound(children) if len(children) > 64 else children:
            key = id(child)
            if key in nodes or id(type(child)) in ATOMS or key in namespaces or child is _BUILTINS:
                continue
            if enters(child) and not is_a(child, types.ModuleType):
                nodes[key] = child
                pending.append(child)


def reach(start: list[Any], seen: set[int], stops: set[int], functions: bool) -> set[int]:
    """Add to seen the ids of the tracked objects that start leads to, and return the stops that were met.

    Functions without a closure are most of a library's heap, and are entered only on request.
    """
    met: set[int] = set()
    function = types.FunctionType
    while start:
        fresh = []
        for value in filter(gc.is_tracked, start):
            key = id(value)
            if key in seen:
                continue
            if key in stops:
                met.add(key)
            else:
                seen.add(key)
                if type(value) is not function or functions or value.__closure__:
                    fresh.append(value)
        start = gc.get_referents(*fresh)
    return met


class Graph:
    """The references among some objects, to which the caller must have no other reference than nodes."""

    def __init__(self, nodes: dict[int, Any], hidden: bool) -> None:
        self.nodes = nodes
        self.hidden = hidden
        unseen = {key: list(map(id, hidden_referents(nodes[key]))) for key in nodes} if hidden else {}
        # One call that stays in C, so that no other thread runs between the counts and the references.
        taken: list[Any] = list(chain(_counts(nodes), map(gc.get_referents, nodes.values())))
        self.edges = {
            key: list(filter(nodes.__contains__, chain(map(id, taken[i]), unseen.get(key, ()))))
            for i, key in enumerate(nodes, len(nodes))
        }
        inside = Counter(chain.from_iterable(self.edges.values()))
        self.entries = {key for i, key in enumerate(nodes) if taken[i] - _OWN_REFERENCES != inside[key]}
        self.garbage = nodes.keys() - self.closure(self.entries, nodes)

    def closure(self, start: Iterable[int], within: Container[int]) -> set[int]:
        """Return start and what it leads to, as far as that is within a set."""
        found = {key for key in start if key in within}
        pending = list(found)
        while pending:
            for child in self.edges[pending.pop()]:
                if child not in found and child in within:
                    found.add(child)
                    pending.append(child)
        return found

    def cycles(self, within: set[int]) -> Iterator[set[int]]:
        """Yield the strongly connected parts of a set that have a cycle."""
        finished, seen = [], set()
        parents: dict[int, list[int]] = {key: [] for key in within}
        stack = [(0, iter(within))]
        while stack:
            key, children = stack[-1]
            for child in children:
                if child in within:
                    parents[child].append(key)
                    if child not in seen:
                        seen.add(child)
                        stack.append((child, iter(self.edges[child])))
                        break
            else:
                finished.append(stack.pop()[0])
        for key in reversed(finished):
            part, pending = set(), [key]
            while pending:
                member = pending.pop()
                if member in seen:
                    seen.remove(member)
                    part.add(member)
                    pending += parents[member]
            if len(part) > 1 or (part and key in self.edges[key]):
                yield part

    def held(self, keys: set[int]) -> list[Any]:
        """Return some of the nodes, and the objects outside the graph that only they keep."""
        found = [self.nodes[key] for key in keys]
        outside: dict[int, Any] = {}
        references: Counter[int] = Counter()
        done = 0
        while done < len(found):
            met = self._meet(found[done:], outside, references)
            done = len(found)
            counts = map(sub, map(sys.getrefcount, map(outside.__getitem__, met)), repeat(_OWN_REFERENCES))
            found += map(outside.__getitem__, list(compress(met, map(eq, counts, map(references.__getitem__, met)))))
        return found

    def _meet(self, holders: list[Any], outside: dict[int, Any], references: Counter[int]) -> list[int]:
        compound = _compound(holders)
        children = gc.get_referents(*compound)
        children += chain.from_iterable(map(hidden_referents, compound))
        keys = list(map(id, children))
        met = dict(zip(keys, children))
        for key in met.keys() & self.nodes.keys():
            del met[key]
        references.update(keys)
        outside.update(met)
        return list(met)
