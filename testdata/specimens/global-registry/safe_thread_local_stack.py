# outcome: freed
"""A scope pushes itself on a thread's stack and pops itself on exit."""

import threading
import weakref

_state = threading.local()
_state.scopes = []


class Scope:
    def __enter__(self):
        _state.scopes.append(self)
        return self

    def __exit__(self, *exc_info):
        _state.scopes.pop()


def scenario():
    with Scope() as scope:
        assert _state.scopes == [scope]
    return weakref.ref(scope)
