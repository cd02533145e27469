# outcome: until-gc
"""The stored method has no use for its object."""
import weakref


class Table:
    def __init__(self):
        self.formats = [self._plain]  # leak

    def _plain(self, value, width=4):
        return str(value).rjust(width)


def scenario():
    table = Table()
    assert table.formats[0](7) == table._plain(7) == "   7"
    return weakref.ref(table)
