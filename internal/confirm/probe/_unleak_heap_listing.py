"""List the collector's objects while other threads may run.

A reference that the probe holds is one that another thread can notice: a tuple that it is still
building can no longer be resized, and what it drops is not freed. Threads switch only between
bytecodes, so each listing here is one call that stays in C, and lets go before it returns.
"""

from __future__ import annotations

import gc
import sys
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Container, Iterable, Iterator
from itertools import accumulate, chain, compress, repeat
from operator import attrgetter, is_, is_not, ne, sub
from typing import Any

# Without the GIL nothing keeps the other threads out of a call.
FREE_THREADED = not getattr(sys, "_is_gil_enabled", lambda: True)()
EVERY = (None,)
Generations = Iterable["int | None"]

_flat = chain.from_iterable
# What a listed object's count has that is not the program's: the list's reference, and the argument.
OWN_REFERENCES = next(map(sys.getrefcount, _flat([[[]]])))


def _columns(generations: Generations, lists: list[list[Any]], *columns: Iterator[Any]) -> list[list[Any]]:
    """Put the objects in lists, take the columns, which read them from there, and let the objects go."""
    taken: list[list[Any]] = []
    filled = map(lists.append, map(gc.get_objects, generations))
    deque(chain(filled, map(taken.append, map(list, columns)), map(list.clear, lists)), 0)
    try:
        return taken[:]
    finally:
        taken.clear()  # It is among the objects, so a column may have it.


def _chosen(generations: Generations, choose: Callable[[Iterator[Any]], Iterator[bool]]) -> list[Any]:
    lists: list[list[Any]] = []
    return _columns(generations, lists, compress(_flat(lists), choose(_flat(lists))))[0]


def listed(generations: Generations = EVERY) -> list[Any]:
    """Return the objects of some generations, but for the tuples. One that is finished has a referrer."""
    return _chosen(generations, lambda objects: map(is_not, map(type, objects), repeat(tuple)))


def ids(generations: Generations) -> set[int]:
    """Return the ids of the objects of some generations."""
    return set(map(id, _flat(map(gc.get_objects, generations))))


def having(generations: Generations, keys: Container[int]) -> list[Any]:
    """Return the objects of some generations that have these ids."""
    return _chosen(generations, lambda objects: map(keys.__contains__, map(id, objects)))


class ByClass:
    """Objects under the ids of their classes, for the length of a `with`. Each pass over a whole heap is dear."""

    def __init__(self) -> None:
        self.groups: defaultdict[int, list[Any]] = defaultdict(list)

    def _filing(self, objects: Iterable[Any], same: Iterable[Any]) -> Iterator[None]:
        return map(list.append, map(self.groups.__getitem__, map(id, map(type, objects))), same)

    def add(self, objects: list[Any]) -> ByClass:
        """Take in some objects."""
        deque(self._filing(objects, objects), 0)
        return self

    def add_listed(self, generations: Generations = EVERY) -> ByClass:
        """Take in the objects of some generations, but for the tuples."""
        lists: list[list[Any]] = []
        filed: Iterator[None] = filter(None, self._filing(_flat(lists), _flat(lists)))
        _columns(generations, lists, filed, map(list.clear, [self.groups[id(tuple)]]))
        return self

    def classes(self) -> list[tuple[int, type]]:
        """Return each class that has an object here, after its id."""
        return [(key, type(group[0])) for key, group in self.groups.items() if group]

    def of(self, keys: Iterable[int]) -> Iterator[Any]:
        """Return the objects of some classes, those of the rarest first."""
        groups: list[list[Any]] = [self.groups.get(key, []) for key in keys]
        groups.sort(key=len)
        return _flat(groups)

    def __enter__(self) -> ByClass:
        return self

    def __exit__(self, *_error: object) -> None:
        self.groups.clear()  # It may be among its own objects.


def every_class() -> list[type]:
    """Return all classes, without a listing of the heap."""
    found: dict[int, type] = {}
    fresh: list[type] = [object]
    while fresh:
        found.update(zip(map(id, fresh), fresh))
        met = list(_flat(map(type.__subclasses__, fresh)))
        by_id = dict(zip(map(id, met), met))
        fresh = list(map(by_id.__getitem__, by_id.keys() - found.keys()))
    return list(found.values())


def attribute_of_each(kind: type, name: str) -> list[Any]:
    """Return an attribute of each object of a built-in class."""
    lists: list[list[Any]] = []
    objects = compress(_flat(lists), map(is_, map(type, _flat(lists)), repeat(kind)))
    return _columns(EVERY, lists, map(attrgetter(name), objects))[0]


def garbage(generations: Generations) -> set[int]:
    """Return the ids of what a collection of some generations would free. No thread can miss those objects."""
    lists: list[list[Any]] = []
    # The listing's own iterators are among the objects and change as it goes, so the referents are read once.
    referents: list[list[Any]] = []
    keys, counts, _, degrees, edges, _ = _columns(
        generations,
        lists,
        map(id, _flat(lists)),
        map(sys.getrefcount, _flat(lists)),
        map(referents.append, map(list, [map(gc.get_referents, _flat(lists))])),
        map(len, _flat(referents)),
        map(id, _flat(_flat(referents))),
        map(list.clear, referents),
    )
    inside = Counter(edges)
    outside = map(ne, map(sub, counts, map(inside.get, keys, repeat(0))), repeat(OWN_REFERENCES))
    reached = set(compress(keys, outside))
    starts = list(accumulate(degrees, initial=0))
    unreached = dict(zip(keys, range(len(keys))))
    while reached:
        places = list(map(unreached.pop, reached))
        reached = set(filter(unreached.__contains__, _flat(edges[starts[i] : starts[i + 1]] for i in places)))
    return set(unreached)
