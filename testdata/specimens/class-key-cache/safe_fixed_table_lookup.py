# outcome: until-gc
"""A module-level table of builtin types is read with a run-time class but never written."""

import weakref

ENCODERS = {int: str, float: repr}


def encode(value):
    for base in type(value).__mro__:
        encoder = ENCODERS.get(base)
        if encoder is not None:
            return encoder(value)
    raise TypeError(value)


def scenario():
    class Port(int):
        pass

    assert encode(Port(80)) == "80"
    return weakref.ref(Port)
