# outcome: freed
"""The registrar uses WeakMethod for methods and a plain reference for anything else."""

import inspect
import weakref


def weak_callable(callback):
    if inspect.ismethod(callback):
        return weakref.WeakMethod(callback)
    return weakref.ref(callback)


class Draft:
    def __init__(self):
        self.text = "unsent"
        self._on_cancel = weak_callable(self.erase)

    def erase(self):
        self.text = ""

    def cancel(self):
        self._on_cancel()()


def scenario():
    draft = Draft()
    draft.cancel()
    assert draft.text == ""
    return weakref.ref(draft)
