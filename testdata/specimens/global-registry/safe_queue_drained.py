# outcome: freed
"""Another function empties the module's queue."""

import queue
import weakref

PENDING = queue.Queue()


class Upload:
    def schedule(self):
        PENDING.put(self)  # note ULK013


def drain():
    while not PENDING.empty():
        PENDING.get().sent = True


def scenario():
    upload = Upload()
    upload.schedule()
    drain()
    assert upload.sent
    return weakref.ref(upload)
