import functools

CACHE_SIZE = 256
remembered = functools.lru_cache(maxsize=CACHE_SIZE, typed=True)
