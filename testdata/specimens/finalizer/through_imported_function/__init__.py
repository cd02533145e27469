# outcome: forever
"""A function in another file hands both its arguments to weakref.finalize."""

import weakref

from .lifecycle import on_collect


class Scratch:
    def __init__(self):
        self.blocks = [bytearray(16)]
        on_collect(self, self.wipe)  # leak

    def wipe(self):
        self.blocks.clear()


def scenario():
    return weakref.ref(Scratch())
