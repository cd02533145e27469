# outcome: forever
"""A dispatch cache is keyed by a tuple of both operands' types."""

import weakref

_PLANS = {}


def plan(left, right):
    key = type(left), type(right)
    return _PLANS.setdefault(key, "same" if key[0] is key[1] else "convert")  # leak


def scenario():
    Metres = type("Metres", (float,), {})
    assert plan(Metres(2), 3) == "convert"
    return weakref.ref(Metres)
