# outcome: forever
"""A cache of signatures is given a bound method, which holds its object."""

import functools
import inspect
import weakref


@functools.lru_cache(maxsize=1024)  # leak
def arity(callback):
    return len(inspect.signature(callback).parameters)


class Handler:
    def handle(self, request):
        return request

    def wants_request(self):
        return arity(self.handle) == 1  # leak


def scenario():
    handler = Handler()
    assert handler.wants_request()
    return weakref.ref(handler)
