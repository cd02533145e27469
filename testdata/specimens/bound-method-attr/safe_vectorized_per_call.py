# outcome: freed
"""The vectorized method lasts for one call."""

import weakref

import numpy as np


class Curve:
    def __init__(self):
        self.slope = 2

    def at(self, xs):
        return np.vectorize(self._one)(xs)

    def _one(self, x):
        return self.slope * x


def scenario():
    curve = Curve()
    assert curve.at([3])[0] == 6
    return weakref.ref(curve)
