# outcome: until-gc
"""A concurrent future keeps its callbacks even after it has completed."""

import weakref
from concurrent.futures import Future


class Request:
    def __init__(self):
        self.status = None
        self.future = Future()
        self.future.add_done_callback(self._done)  # leak

    def _done(self, future):
        self.status = future.result()


def scenario():
    request = Request()
    request.future.set_result(200)
    assert request.status == 200
    return weakref.ref(request)
