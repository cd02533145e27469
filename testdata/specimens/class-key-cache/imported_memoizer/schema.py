from .caching import memoize


@memoize  # leak
def columns(model: type):
    return sorted(model.__annotations__)
