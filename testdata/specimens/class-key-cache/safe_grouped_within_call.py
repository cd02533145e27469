# outcome: until-gc
"""A dict keyed by class lives for one call."""

import weakref
from collections import defaultdict


def census(things):
    groups = defaultdict(list)
    for thing in things:
        groups[type(thing)].append(thing)
    return {cls.__name__: len(members) for cls, members in groups.items()}


def scenario():
    class Sheep:
        pass

    assert census([Sheep(), Sheep()]) == {"Sheep": 2}
    return weakref.ref(Sheep)
