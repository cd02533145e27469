# outcome: until-gc
"""Under src/, an absolute import leads to the registrar in a namespace package."""

import sys
import weakref
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent / "src"))


def scenario():
    from shop.cart import Cart

    cart = Cart()
    cart.prices.changed(12)
    assert cart.total == 12
    return weakref.ref(cart)
