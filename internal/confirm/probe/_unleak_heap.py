"""Watch the heap for the chains that unleak has found in the source.

Before each collection the watcher works out, from reference counts, which of the
project's objects are about to be collected. It changes no setting of the collector
and keeps only numbers, so finalizers and weak references behave as without it.
"""

from __future__ import annotations

import _thread
import functools
import gc
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterable
from types import FrameType
from typing import Any

from _unleak_heap_graph import Graph, walk
from _unleak_heap_marks import Marker, Project, Signature
from _unleak_heap_objects import class_name, is_a, namespace, size
from _unleak_heap_roots import Survivors, holders, may_survive, variables
from _unleak_heap_shapes import shape

OLDEST = 2
# Collections go unwatched while those of their kind have cost more than an allowance
# in seconds and a share of the run. The counts are then too low, never too high.
# Importing a library sets off hundreds, which must not use up the program's own time.
BUDGETS = {"importing": (0.03, 0.01), "young": (0.1, 0.04), "full": (0.1, 0.04)}


def _importing() -> bool:
    frame: FrameType | None = sys._getframe()
    while frame is not None and frame.f_code.co_filename != "<frozen importlib._bootstrap>":
        frame = frame.f_back
    return frame is not None


class _Interrupt:
    """Raises KeyboardInterrupt in the program once it is dropped."""

    __del__ = staticmethod(_thread.interrupt_main)


class _Phases:
    """Takes the collector's calls as assignments, so that "stop" runs no Python.

    The collector discards what a callback raises, and Python code run after a long
    collection would be the one to receive a Ctrl-C pressed during it.
    """

    def __init__(self, starting: Callable[[int], None]) -> None:
        self._starting = starting
        self.error = ""

    def _start(self, info: dict[str, int]) -> Any:
        try:
            return self._starting(info["generation"])
        except KeyboardInterrupt:
            return _Interrupt()
        except RecursionError:  # The program is at its limit, and this collection goes unwatched.
            return None
        except Exception as error:
            self.error = repr(error)
            return None

    start = property(fset=_start)


class Watcher:
    """Counts what each finding of a plan holds."""

    def __init__(self, plan: dict[str, Any]) -> None:
        self._project = Project(plan["root"])
        self._signatures = [Signature(i, plain) for i, plain in enumerate(plan["findings"]) if plain["kind"]]
        self._phases = _Phases(self._collecting)
        self._callback = functools.partial(setattr, self._phases)
        self._clear()

    def _clear(self) -> None:
        self._objects: Counter[Any] = Counter()
        self._bytes: Counter[Any] = Counter()
        self._before: Counter[str] = Counter()
        self._started, self._spent = time.perf_counter(), dict.fromkeys(BUDGETS, 0.0)

    def start(self) -> None:
        """Begin to watch. Call it once, before the program runs."""
        gc.callbacks.append(self._callback)

    def reset(self) -> None:
        """Forget, in a forked child, what the parent has seen."""
        self._clear()
        self._before = self._instances(self._project.own(gc.get_objects()), set())

    def report(self) -> dict[str, Any]:
        """Stop watching, look at what is left, and return all that was seen."""
        gc.callbacks[:] = [callback for callback in gc.callbacks if callback is not self._callback]
        enabled = gc.isenabled()
        gc.disable()
        try:
            growth = self._at_exit() - self._before
        finally:
            if enabled:
                gc.enable()
        totals = [(key, {"objects": n, "bytes": self._bytes[key]}) for key, n in self._objects.items()]
        return {
            **({"error": self._phases.error} if self._phases.error else {}),
            "findings": [{"index": key, **total} for key, total in totals if type(key) is int],
            "unexplained": [{"type": k[0], "chain": list(k[1]), **total} for k, total in totals if type(k) is tuple],
            "growth": [{"type": name, "count": count} for name, count in growth.most_common()],
        }

    def _collecting(self, generation: int) -> None:
        kind = "importing" if _importing() else "young" if generation < OLDEST else "full"
        allowance, share = BUDGETS[kind]
        if self._spent[kind] < allowance + share * (time.perf_counter() - self._started):
            began = time.thread_time()
            self._before_collection(generation)
            self._spent[kind] += time.thread_time() - began

    def _before_collection(self, generation: int) -> None:
        objects = gc.get_objects(0) if generation < OLDEST else gc.get_objects()
        if generation == 1:
            objects += gc.get_objects(1)
        nodes = self._project.own(objects)
        if not nodes:
            return
        young = set(map(id, objects)) if generation < OLDEST else None
        del objects
        walk(nodes, lambda v: (young is None or id(v) in young) and self._enters(v), hidden=False)
        self._count_garbage(Graph(nodes, hidden=False), Marker(self._project, nodes))

    def _enters(self, value: Any) -> bool:
        return not is_a(value, type) or bool(self._project.class_file(value)) or "_forward_cls" in namespace(value)

    def _count_garbage(self, graph: Graph, marker: Marker) -> None:
        explained: dict[Any, set[int]] = {}
        for part in graph.cycles(graph.garbage):
            marks = marker.within(part)
            counts: dict[Any, int] = {}
            for signature in self._signatures:
                if signature.kind in ("cycle", "hidden") and signature.marks and signature.marks <= marks:
                    counts[signature.index] = len(marker.subjects(signature, part)) or 1
                elif signature.holder[0] == "context" and signature.holder in marks:
                    counts[signature.index] = len(holders(signature, marker, part) & graph.garbage)
            if not any(counts.values()):
                # Every class is in a cycle with itself, which only its instances make worth telling.
                plain = {key for key in part if not is_a(graph.nodes[key], type)}
                for rest in [part] if plain == part else graph.cycles(plain):
                    if found := shape(graph, marker, rest):
                        counts[found[:2]] = counts.get(found[:2], 0) + found[2]
            for key, count in counts.items():
                if count:
                    self._objects[key] += count
                    explained.setdefault(key, set()).update(part)
        for key, members in explained.items():
            self._bytes[key] += size(graph.held(graph.closure(members, graph.garbage)))

    def _at_exit(self) -> Counter[str]:
        nodes = self._project.own(gc.get_objects())
        own = set(nodes)
        starts = self._add_variables(nodes)
        walk(nodes, self._enters, hidden=True)
        graph, marker = Graph(nodes, hidden=True), Marker(self._project, nodes)
        self._count_garbage(graph, marker)
        live = own - graph.garbage
        if lasting := may_survive(self._signatures, marker, nodes.keys() - graph.garbage):
            # What a ctx holds may well be the program's too, so there the walk stops at the ctx.
            cut = {key for key in live if marker.has(key, "context")}
            for signature in lasting:
                if signature.kind == "instance":
                    starts[signature.index] = holders(signature, marker, live)
                if signature.holder[0] != "context":
                    cut |= starts.get(signature.index, set())
            survivors = Survivors(graph, marker, own, cut)
            for signature in lasting:
                self._count_survivors(signature, survivors.parts(signature, starts.get(signature.index)), graph, marker)
        return self._instances({key: nodes[key] for key in own}, graph.garbage)

    def _add_variables(self, nodes: dict[int, Any]) -> dict[int, set[int]]:
        found = variables(self._project, self._signatures)
        nodes.update((id(value), value) for values in found.values() for value in values)
        return {index: set(map(id, values)) for index, values in found.items()}

    def _count_survivors(
        self, signature: Signature, parts: Iterable[tuple[int, set[int]]], graph: Graph, marker: Marker
    ) -> None:
        subjects: set[int] = set()
        members: set[int] = set()
        for start, part in parts:
            found = marker.subjects(signature, part)
            if signature.kind == "variable" and signature.subject[0] != "graph":
                found.discard(start)
            if found and signature.marks <= marker.within(part):
                subjects |= found
                members |= part
        if subjects:
            self._objects[signature.index] += len(subjects)
            self._bytes[signature.index] += size(graph.held(members))

    def _instances(self, own: dict[int, Any], garbage: set[int]) -> Counter[str]:
        kinds = (type(value) for key, value in own.items() if key not in garbage and not is_a(value, type))
        return Counter(class_name(kind) for kind in kinds if self._project.class_file(kind))
