# outcome: until-gc
"""Indenting the calls must leave a string of several lines as it is."""
import weakref


class Marks:
    bullet = "%s*"


def outline(tree, marks):
    def visit(node):  # leak
        return marks.bullet + "".join(visit(child) for child in node)

    heading = """a
  b"""

    # The heading comes first.
    return heading + visit(
        tree,
    )


def scenario():
    marks = Marks()
    assert outline([[]], marks) == "a\n  b%s*%s*"
    return weakref.ref(marks)
