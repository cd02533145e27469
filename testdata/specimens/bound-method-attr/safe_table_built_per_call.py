# outcome: freed
"""The table of bound methods comes from a plain property and is never stored."""

import weakref


class Calculator:
    total = 0

    @property
    def operations(self):
        return {"+": self.add, "0": self.reset}

    def add(self, amount):
        self.total += amount

    def reset(self):
        self.total = 0


def scenario():
    calculator = Calculator()
    calculator.operations["+"](3)
    assert calculator.total == 3
    return weakref.ref(calculator)
