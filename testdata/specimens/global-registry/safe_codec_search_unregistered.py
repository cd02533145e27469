# outcome: freed
"""The search function leaves the codec registry in a finally block."""

import codecs
import weakref


class Aliases:
    def lookup(self, name):
        search = self._search
        codecs.register(search)
        try:
            return codecs.lookup(name)
        finally:
            codecs.unregister(search)

    def _search(self, name):
        return codecs.lookup("utf-8")


def scenario():
    aliases = Aliases()
    assert aliases.lookup("ours").name == "utf-8"
    return weakref.ref(aliases)
