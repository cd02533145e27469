# outcome: forever
"""The owner is a keyword argument of the partial that should clean up after it."""

import weakref
from functools import partial
from weakref import finalize


def release(*, lease):
    lease.held = False


class Lease:
    def __init__(self):
        self.held = True
        self._finalizer = finalize(self, partial(release, lease=self))  # leak


def scenario():
    lease = Lease()
    assert lease._finalizer.alive
    return weakref.ref(lease)
