# outcome: forever
"""The cache is applied by assignment in the body of a frozen dataclass."""

import functools
import weakref
from dataclasses import dataclass


@dataclass(frozen=True)
class Polynomial:
    coefficients: tuple

    def _at(self, x):
        return sum(c * x**n for n, c in enumerate(self.coefficients))

    at = functools.lru_cache(None)(_at)  # leak


def scenario():
    polynomial = Polynomial((1, 2))
    assert polynomial.at(3) == 7
    return weakref.ref(polynomial)
