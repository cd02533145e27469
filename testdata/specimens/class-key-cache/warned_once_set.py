# outcome: forever
"""A set remembers which classes have been warned about."""

import weakref

_already_warned = set()


def needs_warning(plugin):
    if plugin.__class__ in _already_warned:
        return False
    _already_warned.add(plugin.__class__)  # leak
    return True


def scenario():
    class Legacy:
        pass

    assert [needs_warning(Legacy()), needs_warning(Legacy())] == [True, False]
    return weakref.ref(Legacy)
