# outcome: freed
"""The caught exception is chained to a new one that no variable keeps."""

import weakref

import numpy as np


class ShapeError(Exception):
    pass


def as_matrix(values: np.ndarray):
    try:
        return values.reshape(2, 2)
    except ValueError as error:
        raise ShapeError(values.shape) from error


def scenario():
    values = np.ones(3)
    try:
        as_matrix(values)
    except ShapeError:
        return weakref.ref(values)
