# outcome: freed
"""An imported registrar keeps the method's function and a weak reference to its object."""

import weakref

from .signals import Signal


class Gauge:
    def __init__(self):
        self.moved = Signal()
        self.moved.connect(self.redraw)

    def redraw(self, value):
        self.shown = value


def scenario():
    gauge = Gauge()
    gauge.moved.emit(7)
    assert gauge.shown == 7
    return weakref.ref(gauge)
