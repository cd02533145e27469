# outcome: freed
"""The callback is read from self, but it is a class method."""

import weakref


class Slot:
    free = [1, 2]

    def __init__(self):
        self.number = self.free.pop()
        self._finalizer = weakref.finalize(self, self._give_back, self.number)

    @classmethod
    def _give_back(cls, number):
        cls.free.append(number)


def scenario():
    ref = weakref.ref(Slot())
    assert Slot.free == [1, 2]
    return ref
