# outcome: freed
"""An owned ExitStack holds a bound method until __exit__ unwinds it."""

import weakref
from contextlib import ExitStack


class Workspace:
    def __enter__(self):
        self.files = ["draft"]
        self._stack = ExitStack()
        self._stack.callback(self._tidy)
        return self

    def __exit__(self, *exc_info):
        self._stack.close()

    def _tidy(self):
        self.files.clear()


def scenario():
    with Workspace() as workspace:
        assert workspace.files
    assert not workspace.files
    return weakref.ref(workspace)
