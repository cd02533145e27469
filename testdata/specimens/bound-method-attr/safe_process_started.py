# outcome: freed
"""Starting a process drops its target in the parent."""

import multiprocessing
import weakref


class Worker:
    def __init__(self):
        self.process = multiprocessing.Process(target=self._work)
        self.process.start()

    def _work(self):
        pass


def scenario():
    multiprocessing.set_start_method("fork")
    worker = Worker()
    worker.process.join()
    return weakref.ref(worker)
