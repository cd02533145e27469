# outcome: freed
"""The object with the exit hook is made once, at import, and keeps only names."""

import atexit
import weakref


class _Telemetry:
    def __init__(self):
        self.names = []
        atexit.register(self.flush)  # note ULK001

    def flush(self):
        self.names.clear()


telemetry = _Telemetry()


class Span:
    def __init__(self, name: str):
        telemetry.names.append(name)


def scenario():
    return weakref.ref(Span("load"))
