# outcome: freed
"""A context manager installs a closure over self and clears it in finally."""

import weakref
from contextlib import contextmanager


class Printer:
    def __init__(self):
        self.margin = 2
        self.format = None

    @contextmanager
    def indented(self):
        self.format = lambda text: " " * self.margin + text
        try:
            yield
        finally:
            self.format = None


def scenario():
    printer = Printer()
    with printer.indented():
        assert printer.format("x") == "  x"
    return weakref.ref(printer)
