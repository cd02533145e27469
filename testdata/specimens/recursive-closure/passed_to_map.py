# outcome: until-gc
"""The nested function recurses by passing itself to map."""

import weakref

import numpy as np


def look_up(indices, table):
    def convert(item):  # leak
        if isinstance(item, tuple):
            return tuple(map(convert, item))
        return table[item]

    return convert(indices)


def scenario():
    table = np.arange(4) * 10
    assert look_up((1, (2,)), table) == (10, (20,))
    return weakref.ref(table)
