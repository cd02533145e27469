import functools


class Step:
    def __init__(self, name: str, action):
        self.name, self.action = name, action


def keep(box, value, wanted=True):
    if wanted:
        box.value = value


def through_a_callee(owner, value):
    keep(owner.box, value)


def turned_off_by_a_flag(box, value):
    keep(box, value, wanted=False)


def forwarded(*args, **options):
    keep(*args, **options)


def constructed(action):
    return Step("first", action)


def partial(function, value):
    return functools.partial(function, value)


def unknown(function, value):
    return function(value)


def recursive(node, parent):
    node.parent = parent
    for child in node.children:
        recursive(child, node)


def generator(rows):
    yield from rows


def suspended(rows):
    return generator(rows)
