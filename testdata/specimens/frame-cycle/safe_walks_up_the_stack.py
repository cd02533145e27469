# outcome: freed
"""The local starts at the function's own frame but moves to the caller's at once."""

import inspect
import weakref

import numpy as np


def tagged(array: np.ndarray):
    frame = inspect.currentframe()
    frame = frame.f_back
    return frame.f_code.co_name, array.size


def scenario():
    array = np.zeros(3)
    assert tagged(array) == ("scenario", 3)
    return weakref.ref(array)
