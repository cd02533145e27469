# outcome: freed
"""The method passes two plain fields to the cached function."""

import weakref
from functools import lru_cache

import numpy as np


@lru_cache(maxsize=8)
def window(length: int, periodic: bool):
    return np.hanning(length + periodic)[:length]


class Spectrogram:
    def __init__(self, length):
        self.length, self.periodic = length, True

    def taper(self, frame):
        return frame * window(self.length, self.periodic)


def scenario():
    spectrogram = Spectrogram(4)
    assert spectrogram.taper(np.ones(4))[0] == 0
    return weakref.ref(spectrogram)
