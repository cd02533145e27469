from .caching import memoize


@memoize  # warning ULK002
def columns(model: type):
    return sorted(model.__annotations__)
