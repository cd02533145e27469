# outcome: freed
"""Closing the connection releases the function that was registered on it."""

import sqlite3
import weakref


class Catalogue:
    def __init__(self):
        self.prefix = "sku-"
        self.connection = sqlite3.connect(":memory:")
        self.connection.create_function("label", 1, self._label)

    def _label(self, number):
        return f"{self.prefix}{number}"

    def close(self):
        self.connection.close()


def scenario():
    catalogue = Catalogue()
    assert catalogue.connection.execute("select label(4)").fetchall() == [("sku-4",)]
    catalogue.close()
    return weakref.ref(catalogue)
