# outcome: until-gc
"""The cached function's parameter is called cls, but it is a CSS class name."""

import weakref
from functools import cache


@cache
def selector(cls: str) -> str:
    return "." + cls.lower()


def scenario():
    class Banner:
        pass

    assert selector(Banner.__name__) == ".banner"
    return weakref.ref(Banner)
