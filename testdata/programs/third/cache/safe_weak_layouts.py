import weakref
from functools import cached_property

import numpy as np

_projections = weakref.WeakKeyDictionary()


class PointCloud:
    def __init__(self, seed):
        self.points = np.random.default_rng(seed).random((40_000, 3))

    @cached_property
    def centred(self):
        return self.points - self.points.mean(axis=0)


def projection(cloud):
    if cloud not in _projections:
        _projections[cloud] = cloud.centred[:, :2] / (2 + cloud.centred[:, 2:])
    return _projections[cloud]


def extent(cloud):
    return float(projection(cloud).max() - projection(cloud).min())


widths = {}
for seed in range(200):
    widths[seed] = extent(PointCloud(seed))
print("widest scan", max(widths, key=widths.get))
