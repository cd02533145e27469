# outcome: forever
# expect: note
"""The loop keeps a reader until it is removed, which other code may do."""

import asyncio
import os
import weakref

LOOP = asyncio.new_event_loop()


class Reader:
    def __init__(self, fd):
        self.fd = fd
        LOOP.add_reader(fd, self._read)  # leak

    def _read(self):
        self.data = os.read(self.fd, 100)


def scenario():
    return weakref.ref(Reader(os.pipe()[0]))
