# outcome: freed
"""The worker's `while True` ends by the exception that the try around it expects."""
import queue
import threading
import weakref


class Reader:
    def drain(self, jobs):
        try:
            while True:
                self.last = jobs.get_nowait()
        except queue.Empty:
            pass

    def start(self, jobs):
        thread = threading.Thread(target=self.drain, args=(jobs,))
        thread.start()
        return thread


def scenario():
    reader, jobs = Reader(), queue.Queue()
    jobs.put(1)
    reader.start(jobs).join()
    assert reader.last == 1
    return weakref.ref(reader)
