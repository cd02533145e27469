# outcome: forever
"""A context variable is set to the request and never reset."""

import weakref
from contextvars import ContextVar

current_request = ContextVar("current_request")


class Request:
    def handle(self):
        current_request.set(self)  # leak
        return "ok"


def scenario():
    request = Request()
    assert request.handle() == "ok"
    return weakref.ref(request)
