# outcome: until-gc
"""The next state is kept as a tuple of a bound method and its argument."""

import weakref


class Framer:
    def __init__(self):
        self.frames = []
        self._step = None

    def expect(self, length):
        self._step = (self._read_body, length)  # leak

    def _read_body(self, data, length):
        self.frames.append(data[:length])

    def feed(self, data):
        handler, length = self._step
        handler(data, length)


def scenario():
    framer = Framer()
    framer.expect(2)
    framer.feed(b"abc")
    assert framer.frames == [b"ab"]
    return weakref.ref(framer)
