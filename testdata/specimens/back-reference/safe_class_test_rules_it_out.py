# outcome: freed
"""The callee links back only for a class of argument that this caller never passes."""
import io
import weakref


class Node:
    pass


def adopt(child, parent):
    if isinstance(child, Node):
        child.parent = parent


class Report:
    def __init__(self):
        self.body = io.BytesIO()
        adopt(self.body, self)  # note ULK015


def scenario():
    return weakref.ref(Report())
