# outcome: until-gc
"""A frozen dataclass stores a wrapped method of its own with object.__setattr__."""

import weakref
from dataclasses import dataclass, field
from typing import Callable

import numpy as np


@dataclass(frozen=True)
class Threshold:
    level: float
    apply: Callable = field(init=False, repr=False, compare=False)

    def __post_init__(self):
        object.__setattr__(self, "apply", np.vectorize(self._passes))  # leak

    def _passes(self, value):
        return value > self.level


def scenario():
    threshold = Threshold(1.5)
    assert threshold.apply([1, 2]).tolist() == [False, True]
    return weakref.ref(threshold)
