# outcome: forever
"""A fork handler cannot be unregistered."""

import os
import threading
import weakref


class ConnectionPool:
    def __init__(self):
        self._reset()
        os.register_at_fork(after_in_child=self._reset)  # leak

    def _reset(self):
        self.lock = threading.Lock()
        self.idle = []


def scenario():
    return weakref.ref(ConnectionPool())
