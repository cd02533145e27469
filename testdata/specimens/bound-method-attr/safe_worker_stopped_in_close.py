# outcome: freed
"""close() ends the worker's loop and joins it."""

import queue
import threading
import weakref


class Writer:
    def __init__(self):
        self.written = []
        self.queue = queue.Queue()
        self.thread = threading.Thread(target=self._drain, daemon=True)
        self.thread.start()

    def _drain(self):
        while (line := self.queue.get()) is not None:
            self.written.append(line)

    def close(self):
        self.queue.put(None)
        self.thread.join()
        self.thread = None


def scenario():
    writer = Writer()
    writer.queue.put("one")
    writer.close()
    assert writer.written == ["one"]
    return weakref.ref(writer)
