# outcome: until-gc
"""A loop installs one closure for each level with setattr."""

import weakref


class Reporter:
    def __init__(self):
        self.lines = []
        for level in ("info", "error"):
            setattr(self, level, self._writer(level))  # leak

    def _writer(self, level):
        def write(text):
            self.lines.append(f"{level}: {text}")

        return write


def scenario():
    reporter = Reporter()
    reporter.error("disk full")
    assert reporter.lines == ["error: disk full"]
    return weakref.ref(reporter)
