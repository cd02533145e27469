# outcome: until-gc
"""A lambda holds its owner as the default of a parameter."""
import weakref


class Dial:
    def __init__(self):
        self.scale = 3
        self.read = lambda raw, dial=self: raw * dial.scale  # leak


def scenario():
    dial = Dial()
    assert dial.read(2) == 6
    return weakref.ref(dial)
