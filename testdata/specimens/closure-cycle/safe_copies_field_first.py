# outcome: freed
"""The stored lambdas capture a local and a default that were copied from self."""

import weakref


class Pricing:
    def __init__(self, tax, discount):
        self.tax, self.discount = tax, discount
        factor = 1 + self.tax
        self.gross = lambda net: net * factor
        self.reduced = lambda net, discount=self.discount: net - discount


def scenario():
    pricing = Pricing(0.5, 2)
    assert pricing.gross(pricing.reduced(10)) == 12
    return weakref.ref(pricing)
