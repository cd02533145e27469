# outcome: forever
"""The project's own memoizing decorator, from another file, is keyed by its arguments."""

import weakref

from .schema import columns


def scenario():
    class Customer:
        email: str

    assert columns(Customer) == ["email"]  # leak
    return weakref.ref(Customer)
