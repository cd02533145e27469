_known = {}


class Crate:
    """Has an attribute of the same name, which is not the one that grows."""

    def __init__(self):
        self.items = []

    def put(self, item):
        self.items.append(item)


class Shelf:
    def __init__(self):
        self.items = []

    def put(self, item):
        items = self.items
        items.append(item)  # holder: main():shelf.items


def remember(key, value):
    _known.setdefault(key, value)  # holder: shelf._known
