# outcome: freed
"""The callback is a method of self, but the watched object is one that self does not keep."""

import weakref


class Buffer:
    pass


class Allocator:
    live = 0

    def allocate(self):
        buffer = Buffer()
        self.live += 1
        weakref.finalize(buffer, self._returned)
        return buffer

    def _returned(self):
        self.live -= 1


def scenario():
    allocator = Allocator()
    allocator.allocate()
    assert allocator.live == 0
    return weakref.ref(allocator)
