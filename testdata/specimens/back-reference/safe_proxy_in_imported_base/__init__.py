# outcome: freed
"""The part's base class, in another file, keeps a weak proxy of the owner."""

import weakref

import numpy as np

from .plugin import Plugin


class Histogram(Plugin):
    def peak(self):
        return self.host.data.max()


class Viewer:
    def __init__(self):
        self.data = np.arange(4)
        self.histogram = Histogram(self)


def scenario():
    viewer = Viewer()
    assert viewer.histogram.peak() == 3
    return weakref.ref(viewer)
