# outcome: freed
"""The class is local, but the array goes to its instance."""

import weakref

import numpy as np


def batches(data: np.ndarray):
    class Batches:
        def __init__(self, data):
            self.data = data

        def __len__(self):
            return len(self.data) // 2

    return Batches(data)


def scenario():
    data = np.zeros(4)
    assert len(batches(data)) == 2
    return weakref.ref(data)
