# outcome: freed
"""The cache is given the method's plain function, which does not hold the object."""

import functools
import inspect
import weakref


@functools.lru_cache(maxsize=None)
def parameter_names(function):
    return tuple(inspect.signature(function).parameters)


class View:
    def get(self, page):
        return page

    def accepted(self):
        return parameter_names(self.get.__func__)[1:]


def scenario():
    view = View()
    assert view.accepted() == ("page",)
    return weakref.ref(view)
