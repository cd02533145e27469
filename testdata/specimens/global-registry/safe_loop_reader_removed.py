# outcome: freed
"""close() removes the reader from the loop."""

import asyncio
import os
import weakref

LOOP = asyncio.new_event_loop()


class Reader:
    def __init__(self, fd):
        self.fd = fd
        LOOP.add_reader(fd, self._read)

    def _read(self):
        self.data = os.read(self.fd, 100)

    def close(self):
        LOOP.remove_reader(self.fd)


def scenario():
    reader = Reader(os.pipe()[0])
    reader.close()
    return weakref.ref(reader)
