# outcome: until-gc
"""A vectorized bound method is stored on its own object."""

import weakref

import numpy as np


class Curve:
    def __init__(self):
        self.slope = 2
        self.at = np.vectorize(self._one)  # leak

    def _one(self, x):
        return self.slope * x


def scenario():
    curve = Curve()
    assert curve.at([3])[0] == 6
    return weakref.ref(curve)
