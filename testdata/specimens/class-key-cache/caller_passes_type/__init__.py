# outcome: forever
"""Only the caller, in another file, shows that the cached function is given classes."""

import dataclasses
import weakref

from .text import describe


def log_line(event):
    return describe(type(event))  # leak


def scenario():
    Clicked = dataclasses.make_dataclass("Clicked", ["x"])
    assert "Clicked" in log_line(Clicked(3))
    return weakref.ref(Clicked)
