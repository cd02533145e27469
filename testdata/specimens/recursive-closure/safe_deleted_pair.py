# outcome: freed
"""Two mutually recursive functions are both deleted in finally."""

import io
import weakref


def render(document, out):
    def block(node):
        for child in node:
            inline(child)

    def inline(node):
        if isinstance(node, list):
            block(node)
        else:
            out.write(node)

    try:
        block(document)
    finally:
        del block, inline


def scenario():
    out = io.StringIO()
    render(["a", ["b"]], out)
    assert out.getvalue() == "ab"
    return weakref.ref(out)
