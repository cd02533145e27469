from functools import wraps


def lru_cache(method):
    @wraps(method)
    def wrapper(self, *args):
        results = self.__dict__.setdefault("_results", {})
        key = (method.__name__, args)
        if key not in results:
            results[key] = method(self, *args)
        return results[key]

    return wrapper
