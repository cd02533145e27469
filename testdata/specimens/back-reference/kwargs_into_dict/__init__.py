# outcome: until-gc
"""An imported base class copies its keyword arguments, the owner among them, into __dict__."""

import weakref

from .volume import Volume


def scenario():
    volume = Volume(4)
    assert volume.slicer.middle() == 0
    return weakref.ref(volume)
