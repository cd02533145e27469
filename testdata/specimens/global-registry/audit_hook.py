# outcome: forever
"""An audit hook cannot be removed."""

import sys
import weakref


class ImportLog:
    def __init__(self):
        self.count = 0
        sys.addaudithook(self._note)  # leak

    def _note(self, event, args):
        self.count += event == "import"


def scenario():
    return weakref.ref(ImportLog())
