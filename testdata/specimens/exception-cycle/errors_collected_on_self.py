# outcome: until-gc
"""A loader that holds an array lists the exceptions of the rows that it skipped."""

import weakref

import numpy as np


class Loader:
    def __init__(self, size):
        self.values = np.zeros(size)
        self.problems = []

    def load(self, cells):
        for index, cell in enumerate(cells):
            try:
                self.values[index] = float(cell)
            except ValueError as problem:
                self.problems.append((index, problem))  # leak


def scenario():
    loader = Loader(2)
    loader.load(["1", "?"])
    assert len(loader.problems) == 1
    return weakref.ref(loader)
