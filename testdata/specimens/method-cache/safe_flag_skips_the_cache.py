# outcome: freed
"""The caller's flag keeps the call off the cached path, and the callee can only clear it."""
import functools
import weakref


@functools.cache
def remembered(item):
    return len(item.name)


def measure(item, cached):
    if not item.name:
        cached = False
    if cached:
        return remembered(item)
    return len(item.name)


class Label:
    name = "abc"

    def width(self):
        return measure(self, False)


def scenario():
    label = Label()
    assert label.width() == 3
    return weakref.ref(label)
