from functools import lru_cache


@lru_cache(maxsize=512)
def describe(thing):
    return repr(thing).strip("<>")
