# outcome: forever
# expect: note
"""A bound method replaces the process-wide hook for errors in threads."""

import threading
import weakref


class CrashLog:
    def __init__(self):
        self.crashes = []
        threading.excepthook = self.record  # leak

    def record(self, args):
        self.crashes.append(args.exc_type.__name__)


def scenario():
    return weakref.ref(CrashLog())
