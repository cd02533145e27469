# outcome: forever
"""The entry is removed in __del__, which the entry prevents."""

import weakref

OPEN = {}


class Cursor:
    def __init__(self):
        OPEN[id(self)] = self  # leak

    def __del__(self):
        OPEN.pop(id(self), None)


def scenario():
    return weakref.ref(Cursor())
