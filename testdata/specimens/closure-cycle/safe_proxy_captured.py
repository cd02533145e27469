# outcome: freed
"""The stored lambda reads its fields through a weak proxy."""

import weakref
from collections import defaultdict


class Inventory:
    def __init__(self, opening):
        self.opening = opening
        me = weakref.proxy(self)
        self.stock = defaultdict(lambda: me.opening)


def scenario():
    inventory = Inventory(5)
    assert inventory.stock["nails"] == 5
    return weakref.ref(inventory)
