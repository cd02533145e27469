# outcome: forever
# expect: warning
"""A descriptor on a base class caches its value under each subclass that reads it."""

import weakref


class cached_class_attribute:
    def __init__(self, compute):
        self.compute = compute
        self.values = {}

    def __get__(self, instance, owner):
        if owner not in self.values:
            self.values[owner] = self.compute(owner)  # leak
        return self.values[owner]


class Resource:
    @cached_class_attribute  # leak
    def route(cls):
        return "/" + cls.__name__.lower()


def scenario():
    class Books(Resource):
        pass

    assert Books.route == "/books"
    return weakref.ref(Books)
