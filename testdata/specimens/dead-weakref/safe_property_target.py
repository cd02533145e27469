# outcome: freed
"""The referent is read through a property, and its owner keeps it."""

import weakref


class Canvas:
    pass


class Figure:
    def __init__(self):
        self._canvas = Canvas()
        self.target = weakref.ref(self.canvas)

    @property
    def canvas(self):
        return self._canvas


def scenario():
    figure = Figure()
    assert figure.target() is figure.canvas
    return figure.target
