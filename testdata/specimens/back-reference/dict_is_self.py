# outcome: until-gc
"""An attribute dict makes itself its own __dict__."""

import weakref

import numpy as np


class Sample(dict):
    def __init__(self, size):
        super().__init__()
        self.__dict__ = self  # leak
        self.pixels = np.zeros(size)


def scenario():
    sample = Sample(4)
    assert sample["pixels"] is sample.pixels
    return weakref.ref(sample.pixels)
