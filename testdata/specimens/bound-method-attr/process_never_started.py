# outcome: until-gc
"""A process object keeps its target until it is started."""

import multiprocessing
import weakref


class Worker:
    def __init__(self):
        self.process = multiprocessing.Process(target=self._work)  # leak

    def _work(self):
        pass


def scenario():
    return weakref.ref(Worker())
