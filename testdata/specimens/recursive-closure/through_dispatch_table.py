# outcome: until-gc
"""Nested functions reach one another through a local dict that holds them."""

import io
import weakref


def dump(value, stream):
    def write_list(items):  # leak
        for item in items:
            writers[type(item)](item)

    def write_text(text):
        stream.write(text)

    writers = {list: write_list, str: write_text}  # leak
    writers[type(value)](value)


def scenario():
    stream = io.StringIO()
    dump(["a", ["b"]], stream)
    assert stream.getvalue() == "ab"
    return weakref.ref(stream)
