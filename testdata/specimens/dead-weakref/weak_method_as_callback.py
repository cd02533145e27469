# outcome: forever
"""ExitStack calls the WeakMethod itself, which returns the method without running it."""

import contextlib
import weakref


class Row:
    pass


class Batch:
    def __init__(self):
        self.rows = []

    def discard(self):
        self.rows.clear()

    def process(self, row):
        with contextlib.ExitStack() as stack:
            stack.callback(weakref.WeakMethod(self.discard))  # leak
            self.rows.append(row)


BATCH = Batch()


def scenario():
    row = Row()
    BATCH.process(row)
    return weakref.ref(row)
