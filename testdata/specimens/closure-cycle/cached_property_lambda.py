# outcome: until-gc
"""cached_property stores the returned lambda on the object that it captures."""

import weakref
from functools import cached_property

import numpy as np


class Curve:
    def __init__(self, xs, ys):
        self.xs, self.ys = np.asarray(xs), np.asarray(ys)

    @cached_property  # leak
    def interpolate(self):  # leak
        return lambda x: np.interp(x, self.xs, self.ys)  # leak


def scenario():
    curve = Curve([0, 2], [0, 10])
    assert curve.interpolate(1) == 5
    return weakref.ref(curve)
