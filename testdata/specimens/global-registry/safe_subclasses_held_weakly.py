# outcome: until-gc
"""__init_subclass__ files subclasses in a WeakValueDictionary."""

import weakref


class Format:
    by_suffix = weakref.WeakValueDictionary()

    def __init_subclass__(cls, suffix):
        Format.by_suffix[suffix] = cls


def scenario():
    class Csv(Format, suffix="csv"):
        pass

    assert Format.by_suffix["csv"] is Csv
    return weakref.ref(Csv)
