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
from typing import Any, Protocol

import _unleak_lines
from _unleak_heap_graph import MOST_OBJECTS, Graph, walk
from _unleak_heap_listing import EVERY, FREE_THREADED, ByClass, Generations, garbage, having, ids, listed
from _unleak_heap_marks import Marker, Project, Signature
from _unleak_heap_objects import class_name, is_a, namespace, size
from _unleak_heap_roots import Survivors, holders, may_survive, variables
from _unleak_heap_shapes import shape

OLDEST = 2
# Collections go unwatched while those of their kind have cost more than an allowance
# in seconds and a share of the run's work. The counts are then too low, never too high.
# Importing a library sets off hundreds, which must not use up the program's own time.
BUDGETS = {"library": (0.01, 0.003), "importing": (0.03, 0.01), "young": (0.1, 0.04), "full": (0.1, 0.04)}
# A look at more than MANY_OBJECTS of the project's goes only as far as the budget does, at SECONDS_EACH.
MANY_OBJECTS, SECONDS_EACH = 10_000, 1e-5
# In a heap of more blocks than this, a look at all of it is a pause that the program's users could notice.
MANY_BLOCKS = 100_000
# To search the heap for the referrers of more classes than this takes longer than to list it.
MANY_CLASSES = 32
# How long a full collection waits for a snapshot to be taken.
PAUSE_SECONDS = 0.25
# Bound now, since gevent and its kin replace it.
_sleep = time.sleep
# The first releases of Python 3.14 have two generations. Their "generation 1" is a step that frees
# the young garbage and some of the old, or that only marks and frees nothing.
INCREMENTAL = sys.version_info >= (3, 14) and gc.get_threshold()[2] == 0


class Aside(Protocol):
    """Has a copy of the process take a look, while the process goes on."""

    def look(self, work: Callable[[], dict[str, Any]]) -> bool:
        """Start work, whose result is added to the process's report. Tell whether that has begun."""

    def cost(self) -> float | None:
        """Return, once, the CPU time of a look that has ended."""


def _by_name(classes: list[tuple[type, int]]) -> Counter[str]:
    found: Counter[str] = Counter()
    for kind, count in classes:
        found[class_name(kind)] += count
    return found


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
        self.project = Project(plan["root"])
        # How many of the process's threads are the probe's.
        self.own_threads = 0
        # Whether it holds objects of the program's just now, and whether it is to start no look.
        self.busy = self.paused = False
        self.aside: Aside | None = None
        self._signatures = [Signature(i, plain) for i, plain in enumerate(plan["findings"]) if plain["kind"]]
        self._lines = _unleak_lines.watch(self.project, self._signatures)
        self._phases = _Phases(self._collecting)
        self._callback = functools.partial(setattr, self._phases)
        # The ids of garbage that is counted and may still be there, and how much had been collected by then.
        self._counted: set[int] = set()
        self._collected = 0
        self._clear()

    def _clear(self) -> None:
        self._objects: Counter[Any] = Counter()
        self._bytes: Counter[Any] = Counter()
        self._before: Counter[str] = Counter()
        # The budget that is to pay for the look which a copy is taking.
        self._owing = ""
        self._started, self._spent = time.perf_counter(), dict.fromkeys(BUDGETS, 0.0)

    def start(self) -> None:
        """Begin to watch. Call it once, before the program runs."""
        gc.callbacks.append(self._callback)

    def reset(self) -> None:
        """Forget, in a forked child, what the parent has seen."""
        self._clear()
        self.busy = self.paused = False
        # A listing writes to every object, which gives the child a copy of each page. A search only reads.
        if classes := self.project.classes():
            self._before = self._count(listed() if len(classes) > MANY_CLASSES else gc.get_referrers(*classes))

    def report(self, also: Callable[[ByClass], None] | None = None) -> dict[str, Any]:
        """Stop watching, look at what is left, and return all that was seen. `also` gets the same listing."""
        gc.callbacks[:] = [callback for callback in gc.callbacks if callback is not self._callback]
        enabled = gc.isenabled()
        gc.disable()
        try:
            growth = self._at_exit(also) - self._before
        finally:
            if enabled:
                gc.enable()
        return {**self._totals(), "growth": [{"type": name, "count": count} for name, count in growth.most_common()]}

    def _totals(self) -> dict[str, Any]:
        totals = [(key, {"objects": n, "bytes": self._bytes[key]}) for key, n in self._objects.items()]
        return {
            **({"error": self._phases.error} if self._phases.error else {}),
            "findings": [{"index": key, **total} for key, total in totals if type(key) is int],
            "unexplained": [{"type": k[0], "chain": list(k[1]), **total} for k, total in totals if type(k) is tuple],
        }

    def _collecting(self, generation: int) -> None:
        young = range(generation + 1)
        looks: list[tuple[str, Generations]] = [("young", young)]
        importing = self._importing()
        if importing == "library":
            looks = [(importing, young[:OLDEST])]
        elif importing:
            looks = [(importing, young if generation < OLDEST else EVERY)]
        elif generation == OLDEST:
            looks = [("full", EVERY)]
        elif INCREMENTAL and generation:
            looks.insert(0, ("full", EVERY))
        # A service that idles must not save up for pauses, nor many threads earn them faster than the clock runs.
        worked = min(time.perf_counter() - self._started, time.process_time())
        for kind, generations in looks:
            if generations is EVERY and self.aside and not self._settled(self.aside):
                return
            if generations is EVERY:
                self._wait_for_snapshot()
            allowance, share = BUDGETS[kind]
            left = allowance + share * worked - self._spent[kind]
            if left > 0:
                began, self.busy = time.thread_time(), True
                try:
                    if not self.paused:  # Only once it is busy, since the other thread goes by that.
                        self._look(kind, generations, int(min(max(left / SECONDS_EACH, MANY_OBJECTS), MOST_OBJECTS)))
                finally:
                    self.busy = False
                self._spent[kind] += time.thread_time() - began
                return

    def _wait_for_snapshot(self) -> None:
        """Let the other thread make its copy first. This may be the one collection to meet an old cycle."""
        patience = time.monotonic() + PAUSE_SECONDS
        while self.paused and time.monotonic() < patience:
            _sleep(0.001)

    def _importing(self) -> str:
        """Return the budget of the import that this thread is in, or nothing."""
        names = set()
        frame: FrameType | None = sys._getframe()
        while frame is not None and (name := frame.f_code.co_filename) != "<frozen importlib._bootstrap>":
            names.add(name)
            frame = frame.f_back
        if frame is None:
            return ""
        return "importing" if any(map(self.project.file, names)) else "library"

    def _settled(self, aside: Aside) -> bool:
        """Charge the last look that was left to a copy, and tell whether that is over."""
        if self._owing and (cost := aside.cost()) is not None:
            self._spent[self._owing] += cost
            self._owing = ""
        return not self._owing

    def _look(self, kind: str, generations: Generations, most: int) -> None:
        alone = _thread._count() <= self.own_threads
        # A copy could not say which garbage it has counted, and an increment may leave that for the next look.
        long = generations is EVERY and not INCREMENTAL and (not alone or most > 2 * MANY_OBJECTS)
        if not (long and self.aside and sys.getallocatedblocks() > MANY_BLOCKS):
            self._before_collection(generations, most, alone)
        elif self.aside.look(functools.partial(self._look_in_copy, most)):
            self._owing = kind

    def _look_in_copy(self, most: int) -> dict[str, Any]:
        self._clear()
        self._before_collection(EVERY, most, alone=True)
        return self._totals()

    def _before_collection(self, generations: Generations, most: int, alone: bool) -> None:
        with ByClass() as objects:
            if alone:
                nodes = self.project.own(objects.add_listed(generations), most)
                among = ids(generations) if nodes and generations is not EVERY else None
            elif FREE_THREADED or (generations is EVERY and sys.getallocatedblocks() > 10 * MOST_OBJECTS):
                return
            else:
                among = garbage(generations)
                nodes = self.project.own(objects.add(having(generations, among)), most) if among else {}
        if nodes:
            walk(nodes, lambda v: (among is None or id(v) in among) and self._enters(v), hidden=False)
            self._count_garbage(Graph(nodes, hidden=False), Marker(self.project, nodes))

    def _uncounted(self, found: set[int]) -> set[int]:
        """Return the garbage that no earlier look has met."""
        if not INCREMENTAL or not found:
            return found
        collected = sum(generation["collected"] for generation in gc.get_stats())
        if collected != self._collected:  # Nothing that was counted is still young, so these ids are in new use.
            self._collected = collected
            self._counted -= ids([0])
        if len(self._counted) > MOST_OBJECTS:
            self._counted &= ids(EVERY)
        fresh = found - self._counted
        self._counted |= fresh
        return fresh

    def _enters(self, value: Any) -> bool:
        return not is_a(value, type) or bool(self.project.class_file(value)) or "_forward_cls" in namespace(value)

    def _count_garbage(self, graph: Graph, marker: Marker) -> None:
        explained: dict[Any, set[int]] = {}
        for part in graph.cycles(self._uncounted(graph.garbage)):
            marks = marker.within(part)
            counts: dict[Any, int] = {}
            for signature in self._signatures:
                if signature.kind in ("cycle", "hidden") and signature.marks and signature.marks <= marks:
                    count = len(marker.subjects(signature, part)) or 1
                elif signature.holder[0] == "context" and signature.holder in marks:
                    count = len(holders(signature, marker, part) & graph.garbage)
                else:
                    continue
                if self._lines.ran(signature):
                    counts[signature.index] = count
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

    def _at_exit(self, also: Callable[[ByClass], None] | None) -> Counter[str]:
        watched = [signature for signature in self._signatures if self._lines.ran(signature)]
        nodes, alive = self._own_at_exit(watched, also)
        own = set(nodes)
        starts = self._add_variables(nodes)
        walk(nodes, self._enters, hidden=True)
        graph, marker = Graph(nodes, hidden=True), Marker(self.project, nodes)
        self._count_garbage(graph, marker)
        live = own - graph.garbage
        if lasting := may_survive(watched, marker, nodes.keys() - graph.garbage):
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
        return alive - self._count([nodes[key] for key in own & graph.garbage])

    def _add_variables(self, nodes: dict[int, Any]) -> dict[int, set[int]]:
        found = variables(self.project, self._signatures)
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

    def _instances(self, objects: ByClass) -> list[tuple[type, int]]:
        """Return each of the project's classes with the number of its instances."""
        counts = [(kind, len(objects.groups[key])) for key, kind in objects.classes()]
        return [(k, n) for k, n in counts if self.project.class_file(k) and not type.__subclasscheck__(type, k)]

    def _count(self, objects: list[Any]) -> Counter[str]:
        with ByClass() as some:
            return _by_name(self._instances(some.add(objects)))

    def _own_at_exit(
        self, watched: list[Signature], also: Callable[[ByClass], None] | None
    ) -> tuple[dict[int, Any], Counter[str]]:
        """Return the project's objects and count its instances. Of a crowd that no finding is about, some do."""
        named = {mark for signature in watched for mark in (signature.holder, signature.subject, *signature.chain)}
        with ByClass() as objects:
            classes = self._instances(objects.add_listed())
            if also:
                also(objects)
            for kind, count in classes:
                if count > MANY_OBJECTS and named.isdisjoint(self.project.class_marks(kind)):
                    del objects.groups[id(kind)][MANY_OBJECTS // 4 :]
            return self.project.own(objects, MOST_OBJECTS), _by_name(classes)
