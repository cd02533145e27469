# outcome: until-gc
"""A pool's result keeps its callback after it is ready."""

import weakref
from multiprocessing.pool import ThreadPool


class Fetch:
    def run(self):
        pool = ThreadPool(1)
        self.pending = pool.apply_async(int, callback=self._store)  # leak
        pool.close()
        pool.join()

    def _store(self, value):
        self.value = value


def scenario():
    fetch = Fetch()
    fetch.run()
    assert fetch.value == 0
    return weakref.ref(fetch)
