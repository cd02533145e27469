# outcome: freed
"""The class body reads the array's size and keeps just that number."""

import weakref

import numpy as np


def layout_of(array: np.ndarray):
    class Layout:
        length = len(array)

    return Layout


def scenario():
    array = np.zeros(4)
    assert layout_of(array).length == 4
    return weakref.ref(array)
