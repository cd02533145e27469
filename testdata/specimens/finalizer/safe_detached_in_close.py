# outcome: freed
"""close() detaches the finalizer that holds the object."""

import weakref


class Spool:
    def __init__(self):
        self.lines = []
        self._finalizer = weakref.finalize(self, self.flush)

    def flush(self):
        self.lines.clear()

    def close(self):
        self._finalizer.detach()
        self.flush()


def scenario():
    spool = Spool()
    spool.close()
    return weakref.ref(spool)
