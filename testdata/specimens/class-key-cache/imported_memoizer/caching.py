import functools


def memoize(function):
    results = {}

    @functools.wraps(function)
    def wrapper(*args, **kwargs):
        key = (args, tuple(sorted(kwargs.items())))
        try:
            return results[key]
        except KeyError:
            value = results[key] = function(*args, **kwargs)
            return value

    return wrapper
