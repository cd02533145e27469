# outcome: freed
"""A logging handler adds itself to the root logger for one with block."""

import logging
import weakref


class Capture(logging.Handler):
    def __enter__(self):
        self.messages = []
        logging.getLogger().addHandler(self)
        return self

    def __exit__(self, *exc_info):
        logging.getLogger().removeHandler(self)

    def emit(self, record):
        self.messages.append(record.getMessage())


def scenario():
    with Capture() as capture:
        logging.getLogger("app").error("boom")
    assert capture.messages == ["boom"]
    return weakref.ref(capture)
