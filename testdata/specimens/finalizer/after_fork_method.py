# outcome: forever
"""The after-fork table holds the object weakly, and its method strongly."""

import weakref
from multiprocessing.util import register_after_fork


class Spool:
    def __init__(self):
        self.lines = []
        register_after_fork(self, self.flush)  # leak

    def flush(self):
        self.lines.clear()


def scenario():
    return weakref.ref(Spool())
