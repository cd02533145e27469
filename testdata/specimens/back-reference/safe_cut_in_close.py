# outcome: freed
"""close() drops the part that points back."""

import io
import weakref


class Reader:
    def __init__(self, stream):
        self.stream = stream


class Stream:
    def __init__(self):
        self.raw = io.BytesIO(b"data")
        self.reader = Reader(self)

    def close(self):
        self.raw.close()
        self.reader = None


def scenario():
    stream = Stream()
    assert stream.reader.stream.raw.read() == b"data"
    stream.close()
    return weakref.ref(stream)
