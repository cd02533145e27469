# outcome: forever
"""The list under a weak key gains a lambda that captures the key."""

import weakref
from weakref import WeakKeyDictionary

_undo = WeakKeyDictionary()


class Shape:
    colour = "red"


def recolour(shape, colour):
    previous, shape.colour = shape.colour, colour
    _undo.setdefault(shape, []).append(lambda: setattr(shape, "colour", previous))  # leak


def scenario():
    shape = Shape()
    recolour(shape, "blue")
    _undo[shape][0]()
    assert shape.colour == "red"
    return weakref.ref(shape)
