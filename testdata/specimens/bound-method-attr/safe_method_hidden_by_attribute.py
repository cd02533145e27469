# outcome: freed
"""A subclass overrides the base's method with a property, so the stored value is plain."""

import weakref


class Source:
    def size(self):
        raise NotImplementedError


class Blob(Source):
    def __init__(self, data):
        self.data = data
        self.unread = self.size

    @property
    def size(self):
        return len(self.data)


def scenario():
    blob = Blob(b"abc")
    assert blob.unread == 3
    return weakref.ref(blob)
