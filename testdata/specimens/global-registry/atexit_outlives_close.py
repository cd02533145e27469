# outcome: forever
"""close() does the cleanup but leaves the exit hook, whose argument is the object."""

import weakref
from atexit import register


def shut_down(exporter):
    exporter.close()


class Exporter:
    def __init__(self):
        self.spans = []
        register(shut_down, self)  # leak

    def close(self):
        self.spans.clear()


def scenario():
    exporter = Exporter()
    exporter.close()
    return weakref.ref(exporter)
