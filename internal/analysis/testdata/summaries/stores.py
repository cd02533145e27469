import weakref


def attribute(box, value):
    box.value = value


def overwritten(box, first, second):
    box.value = first
    box.value = second


def item_and_key(table: dict, key, value):
    table[key] = value


def in_a_display(box, value):
    box.rows = [(1, value), {"name": value}]


def weakly(table, method):
    table.append(weakref.WeakMethod(method))


def under_a_weak_key(table: weakref.WeakKeyDictionary, key, value):
    table[key] = value


def for_some_classes(box, value):
    if isinstance(value, dict):
        box.value = value


def only_its_own(value):
    rows = [value]
    return len(rows)
