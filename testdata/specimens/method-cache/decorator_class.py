# outcome: forever
"""A decorator written as a class keeps one table for all instances."""

import weakref
from functools import partial


class memoized:
    def __init__(self, function):
        self.function = function
        self.table = {}

    def __call__(self, *args):
        if args not in self.table:
            self.table[args] = self.function(*args)  # leak
        return self.table[args]

    def __get__(self, instance, owner):
        return partial(self, instance)


class Route:
    legs = (3, 4)

    @memoized  # leak
    def length(self, count):
        return sum(self.legs[:count])


def scenario():
    route = Route()
    assert route.length(2) == 7
    return weakref.ref(route)
