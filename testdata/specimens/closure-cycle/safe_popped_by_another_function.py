# outcome: freed
"""One module function stores the closure on its argument, and its partner takes it out."""
import weakref


class State:
    def __init__(self):
        self.pending = {}


def begin(state, key):
    state.pending[key] = lambda: state.pending.keys()  # note ULK004


def conclude(state, key):
    state.pending.pop(key)


def scenario():
    state = State()
    begin(state, 1)
    conclude(state, 1)
    return weakref.ref(state)
