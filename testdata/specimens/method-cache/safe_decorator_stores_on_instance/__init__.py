# outcome: freed
"""An imported decorator named like a cache keeps its results in the instance's __dict__."""

import weakref

from .caching import lru_cache


class Ruler:
    unit = 3

    @lru_cache
    def measure(self, count):
        return count * self.unit


def scenario():
    ruler = Ruler()
    assert ruler.measure(2) == ruler.measure(2) == 6
    return weakref.ref(ruler)
