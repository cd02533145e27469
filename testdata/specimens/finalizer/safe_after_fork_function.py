# outcome: freed
"""The after-fork table is given the plain function, and passes it the object."""

import weakref
from multiprocessing.util import register_after_fork


class Spool:
    def __init__(self):
        self.lines = []
        register_after_fork(self, Spool.flush)

    def flush(self):
        self.lines.clear()


def scenario():
    return weakref.ref(Spool())
