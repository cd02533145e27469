# outcome: forever
"""The codec registry keeps a search function."""

import codecs
import weakref


class Aliases:
    def __init__(self):
        self.known = {}
        codecs.register(self._search)  # leak

    def _search(self, name):
        return self.known.get(name)


def scenario():
    return weakref.ref(Aliases())
