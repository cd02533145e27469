# outcome: forever
"""The class is the second of three arguments of a cached function with a docstring."""
import functools
import weakref


@functools.cache  # leak
def title(prefix, cls: type, *, upper=False):
    """Name a class.

    The prefix comes first.
    """
    text = prefix + cls.__name__
    return text.upper() if upper else text


def scenario():
    Row = type("Row", (), {})
    assert [title("a ", Row), title("a ", Row, upper=True), title("b ", Row)] == ["a Row", "A ROW", "b Row"]
    assert title.__doc__.startswith("Name a class")
    return weakref.ref(Row)
