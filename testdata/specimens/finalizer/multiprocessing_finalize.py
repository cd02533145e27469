# outcome: forever
"""multiprocessing's finalizer holds the object that it waits for."""

import weakref
from multiprocessing.util import Finalize


class Spool:
    def __init__(self):
        self.lines = []
        Finalize(self, self.flush)  # leak

    def flush(self):
        self.lines.clear()


def scenario():
    return weakref.ref(Spool())
