# outcome: forever
"""An instance enrols in a registry that lives in a package without an __init__.py."""

import weakref

from .services.health import checks


class Database:
    def __init__(self, name):
        self.name = name
        checks.enrol(name, self)  # leak


def scenario():
    return weakref.ref(Database("orders"))
