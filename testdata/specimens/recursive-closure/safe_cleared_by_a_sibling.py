# outcome: freed
"""The function that is handed out clears the recursive one's cell when it is done."""
import io
import weakref


def make_writer(stream):
    def write(value):
        if isinstance(value, list):
            for item in value:
                write(item)
        else:
            stream.write(value)

    def write_once(value):
        nonlocal write
        try:
            write(value)
        finally:
            del write

    return write_once


def scenario():
    stream = io.StringIO()
    make_writer(stream)(["a", ["b"]])
    assert stream.getvalue() == "ab"
    return weakref.ref(stream)
