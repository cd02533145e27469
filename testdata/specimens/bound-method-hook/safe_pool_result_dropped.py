# outcome: freed
"""The pool forgets a job once it has called the callback."""

import weakref
from multiprocessing.pool import ThreadPool


class Fetch:
    def run(self):
        pool = ThreadPool(1)
        pool.apply_async(int, callback=self._store)
        pool.close()
        pool.join()

    def _store(self, value):
        self.value = value


def scenario():
    fetch = Fetch()
    fetch.run()
    assert fetch.value == 0
    return weakref.ref(fetch)
