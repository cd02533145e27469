# outcome: freed
"""The project's own descriptor turns the method into a value, so no method is stored."""

import weakref

from .descriptors import lazy


class Recording:
    def __init__(self, samples):
        self.samples = samples
        self.remaining = self.duration

    @lazy
    def duration(self):
        return len(self.samples) / 2


def scenario():
    recording = Recording([0, 1, 0, 1])
    assert recording.remaining == 2
    return weakref.ref(recording)
