# outcome: freed
"""close() calls a private method that unsubscribes from a bus defined in another file."""

import weakref
from contextlib import closing

from .audit import Audit


def scenario():
    with closing(Audit()) as audit:
        audit.bus.publish("login", "kim")
    assert audit.seen == ["kim"]
    return weakref.ref(audit)
