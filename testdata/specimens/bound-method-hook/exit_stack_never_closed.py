# outcome: until-gc
"""An owned ExitStack holds a bound method, and nothing unwinds it."""

import weakref
from contextlib import ExitStack


class Workspace:
    def __init__(self):
        self.files = ["draft"]
        self._stack = ExitStack()
        self._stack.callback(self._tidy)  # leak

    def _tidy(self):
        self.files.clear()


def scenario():
    return weakref.ref(Workspace())
