# outcome: until-gc
"""A partial binds the owner to a plain function, and each copy must act on itself."""
import copy
import functools
import pickle
import weakref


def note(log, level, text):
    log.lines.append((level, text))


class Log:
    def __init__(self):
        self.lines = []
        self.warn = functools.partial(note, self, "warning")  # leak


def scenario():
    log = Log()
    for twin in copy.deepcopy(log), pickle.loads(pickle.dumps(log)):
        twin.warn("low")
        assert twin.lines == [("warning", "low")] and log.lines == []
    return weakref.ref(log)
