# outcome: until-gc
"""An executor keeps its initializer after it has shut down."""

import weakref
from concurrent.futures import ThreadPoolExecutor


class Loader:
    def __init__(self):
        self.pool = ThreadPoolExecutor(1, initializer=self._prepare)  # leak

    def _prepare(self):
        self.ready = True


def scenario():
    loader = Loader()
    loader.pool.submit(int).result()
    loader.pool.shutdown()
    assert loader.ready
    return weakref.ref(loader)
