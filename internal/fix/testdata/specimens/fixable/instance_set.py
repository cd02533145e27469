# outcome: forever
"""A set of all instances."""
import weakref


class Session:
    active = set()

    def __init__(self):
        Session.active.add(self)  # leak


def scenario():
    session = Session()
    assert list(Session.active) == [session]
    return weakref.ref(session)
