# outcome: freed
"""The closure captures self but is stored on a new instance, which self does not keep."""

import weakref


class Query:
    def __init__(self, rows):
        self.rows = lambda: rows

    def where(self, keep):
        narrowed = Query([])
        narrowed.rows = lambda: [row for row in self.rows() if keep(row)]
        return narrowed


def scenario():
    query = Query([0, 1, 2])
    assert query.where(bool).rows() == [1, 2]
    return weakref.ref(query)
