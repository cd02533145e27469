# outcome: until-gc
"""A recursive generator inside a method captures self."""

import weakref


class Outline:
    def __init__(self, children):
        self.children = children

    def flatten(self, root):
        def descend(title):  # leak
            yield title
            for child in self.children.get(title, ()):
                yield from descend(child)

        return list(descend(root))


def scenario():
    outline = Outline({"book": ["one", "two"]})
    assert outline.flatten("book") == ["book", "one", "two"]
    return weakref.ref(outline)
