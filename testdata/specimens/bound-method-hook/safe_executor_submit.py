# outcome: freed
"""An owned executor drops each work item once it has run."""

import weakref
from concurrent.futures import ThreadPoolExecutor


class Thumbnailer:
    def __init__(self):
        self.pool = ThreadPoolExecutor(max_workers=1)
        self.factor = 4

    def _shrink(self, width):
        return width // self.factor

    def shrink(self, width):
        return self.pool.submit(self._shrink, width).result()

    def close(self):
        self.pool.shutdown()


def scenario():
    thumbnailer = Thumbnailer()
    assert thumbnailer.shrink(800) == 200
    thumbnailer.close()
    return weakref.ref(thumbnailer)
