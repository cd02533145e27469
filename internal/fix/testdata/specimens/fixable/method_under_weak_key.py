# outcome: forever
"""The entry is read by its key, so the read can be changed along with the store."""
import weakref

REPAINTERS = weakref.WeakKeyDictionary()


class Pane:
    def __init__(self):
        REPAINTERS[self] = self.repaint  # leak

    def repaint(self):
        return "painted"


def scenario():
    pane = Pane()
    assert REPAINTERS[pane]() == "painted"
    return weakref.ref(pane)
