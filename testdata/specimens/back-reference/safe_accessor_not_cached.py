# outcome: freed
"""A plain property makes a new view on each read, so the owner keeps none."""

import weakref

import numpy as np


class Rows:
    def __init__(self, frame):
        self._frame = frame

    def __getitem__(self, index):
        return self._frame.values[index]


class Frame:
    def __init__(self):
        self.values = np.eye(2)

    @property
    def rows(self):
        return Rows(self)


def scenario():
    frame = Frame()
    assert frame.rows[0].tolist() == [1, 0]
    return weakref.ref(frame)
