# outcome: freed
"""The weak reference's callback captures the table's key, not the object."""

import weakref

_by_id = {}


class Window:
    pass


def track(window):
    key = id(window)
    _by_id[key] = weakref.ref(window, lambda _: _by_id.pop(key))


def scenario():
    window = Window()
    track(window)
    assert _by_id[id(window)]() is window
    return weakref.ref(window)
