# outcome: until-gc
"""inspect.stack() includes the frame whose local keeps it."""

import inspect
import weakref

import numpy as np


def provenance(array: np.ndarray):
    stack = inspect.stack(0)  # leak
    return f"{array.size} values from {stack[1].function}"


def scenario():
    array = np.zeros(3)
    assert provenance(array) == "3 values from scenario"
    return weakref.ref(array)
