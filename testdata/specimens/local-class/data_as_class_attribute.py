# outcome: until-gc
"""The call's buffer becomes an attribute of a class made for that call."""

import io
import weakref


def count_lines(data):
    stream = io.BytesIO(data)

    class Source:  # leak
        file = stream  # leak

        def __iter__(self):
            return iter(self.file)

    assert sum(1 for _ in Source()) == 2
    return stream


def scenario():
    return weakref.ref(count_lines(b"a\nb\n"))
