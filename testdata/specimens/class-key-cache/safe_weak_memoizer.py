# outcome: until-gc
"""The project's own decorator keeps its results in a WeakKeyDictionary."""

import weakref
from functools import wraps


def per_class(function):
    results = weakref.WeakKeyDictionary()

    @wraps(function)
    def lookup(cls):
        if cls not in results:
            results[cls] = function(cls)
        return results[cls]

    return lookup


@per_class
def depth(cls):
    return len(cls.__mro__)


def scenario():
    class Leaf:
        pass

    assert depth(Leaf) == depth(Leaf) == 2
    return weakref.ref(Leaf)
