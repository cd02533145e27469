# outcome: forever
"""A cache keyed by the caller's frame keeps that frame's locals."""

import sys
import weakref
from functools import lru_cache


@lru_cache(maxsize=64)  # leak
def call_site(frame):
    return frame.f_code.co_name


def who_called():
    return call_site(sys._getframe(1))  # leak


class Order:
    pass


def place(order):
    order.placed_in = who_called()


def scenario():
    order = Order()
    place(order)
    assert order.placed_in == "place"
    return weakref.ref(order)
