# outcome: forever
# expect: note
"""A module's queue keeps what nobody takes from it."""

import queue
import weakref

PENDING = queue.Queue()


class Upload:
    def schedule(self):
        PENDING.put(self)  # leak


def scenario():
    upload = Upload()
    upload.schedule()
    return weakref.ref(upload)
