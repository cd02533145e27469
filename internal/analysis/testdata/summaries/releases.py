def cleared(box):
    box.value = None
    box.rows.clear()
    del box.table["name"]


def undone(box, work):
    box.work = work
    try:
        work()
    finally:
        box.work = None


def undone_on_failure(box, work):
    box.work = work
    try:
        work()
    except OSError:
        box.work = None


def with_a_handle(hooks: list, hook):
    hooks.append(hook)
    return lambda: hooks.remove(hook)


class Tap:
    def __init__(self, write):
        self.done = None
        self.plain = write

    def close(self):
        self.write = self.plain
