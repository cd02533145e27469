import functools
def memoize_method(fn):
    @functools.wraps(fn)
    def wrapper(*args):
        cache = args[0].__dict__.setdefault("_memo", {})
        key = (fn.__name__, args[1:])
        if key not in cache:
            cache[key] = fn(*args)
        return cache[key]
    return wrapper
