# outcome: until-gc
"""A subclass gives its own method to a base constructor in another file, which stores it."""

import weakref

from .loader import Loader


class PaddedLoader(Loader):
    def __init__(self, rows, width):
        super().__init__(rows, collate=self._pad)  # leak
        self.width = width

    def _pad(self, row):
        return row.ljust(self.width, ".")


def scenario():
    loader = PaddedLoader(["a"], width=3)
    assert list(loader) == ["a.."]
    return weakref.ref(loader)
