# outcome: freed
"""The future keeps the callback, but nothing keeps the future."""

import weakref
from concurrent.futures import Future


class Request:
    def send(self):
        future = Future()
        future.add_done_callback(self._done)
        future.set_result(200)

    def _done(self, future):
        self.status = future.result()


def scenario():
    request = Request()
    request.send()
    assert request.status == 200
    return weakref.ref(request)
