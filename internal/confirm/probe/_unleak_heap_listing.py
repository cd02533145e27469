"""List the collector's objects while other threads may run.

A reference that the probe holds is one that another thread can notice: a tuple that it is still
building can no longer be resized, and what it drops is not freed. Threads switch only between
bytecodes, so each listing here is one call that stays in C, and lets go before it returns.
"""

from __future__ import annotations

import gc
import sys
from collections import Counter, deque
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


def instances(*bases: type) -> list[Any]:
    """Return the objects whose classes derive from any of these."""
    kinds = list(bases)
    for kind in kinds:
        kinds += type.__subclasses__(kind)
    keys = set(map(id, kinds))
    return _chosen(EVERY, lambda objects: map(keys.__contains__, map(id, map(type, objects))))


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
