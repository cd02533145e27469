# outcome: freed
"""One nested function calls its sibling, which does not call back."""

import weakref

import numpy as np


def standardise(column):
    def centred():
        return column - column.mean()

    def scaled():
        return centred() / column.std()

    return scaled()


def scenario():
    column = np.array([1.0, 3.0])
    assert standardise(column).tolist() == [-1, 1]
    return weakref.ref(column)
