# outcome: forever
# expect: warning
"""The value under a class is an instance of it, and every instance holds its class."""

import weakref

_defaults = weakref.WeakKeyDictionary()


def default_of(cls: type):
    if cls not in _defaults:
        _defaults[cls] = cls()  # leak
    return _defaults[cls]


def scenario():
    class Options:
        verbose = False

    assert not default_of(Options).verbose
    return weakref.ref(Options)
