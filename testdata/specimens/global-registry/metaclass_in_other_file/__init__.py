# outcome: forever
# expect: note
"""A metaclass from another file files each run-time class under its name."""

import weakref

from .orm import Table


def temporary_table():
    class Staging(Table):  # leak
        pass

    return Staging


def scenario():
    return weakref.ref(temporary_table())
