# outcome: forever
"""A class-keyed table has an annotation that names dict."""
import weakref

_NAMES: dict[type, str] = {}


def label(value):
    kind = type(value)
    if kind not in _NAMES:
        _NAMES[kind] = kind.__name__.lower()  # leak
    return _NAMES[kind]


def scenario():
    Row = type("Row", (), {})
    assert label(Row()) == "row"
    return weakref.ref(Row)
