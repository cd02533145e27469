# outcome: freed
"""One fork handler serves all instances through a WeakSet."""

import os
import weakref

_generators = weakref.WeakSet()


def _reseed_all():
    for generator in _generators:
        generator.seed = os.getpid()


os.register_at_fork(after_in_child=_reseed_all)


class Generator:
    def __init__(self):
        self.seed = os.getpid()
        _generators.add(self)


def scenario():
    return weakref.ref(Generator())
