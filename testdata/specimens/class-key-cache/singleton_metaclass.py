# outcome: forever
# expect: note
"""A metaclass keeps one instance for each class, in a dict keyed by the class."""

import weakref


class Singleton(type):
    _instances = {}

    def __call__(cls, *args, **kwargs):
        if cls not in cls._instances:
            cls._instances[cls] = super().__call__(*args, **kwargs)  # leak
        return cls._instances[cls]


def scenario():
    class Clock(metaclass=Singleton):
        pass

    assert Clock() is Clock()
    return weakref.ref(Clock)
