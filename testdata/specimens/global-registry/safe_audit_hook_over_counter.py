# outcome: freed
"""The audit hook captures a counter, and not its owner."""

import sys
import weakref
from collections import Counter


class ImportLog:
    def __init__(self):
        counts = self.counts = Counter()
        sys.addaudithook(lambda event, args: counts.update([event]))


def scenario():
    return weakref.ref(ImportLog())
