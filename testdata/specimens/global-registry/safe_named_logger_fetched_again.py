# outcome: freed
"""close() asks for the logger by name again, and takes the handler off it."""

import logging
import weakref


class Capture(logging.Handler):
    def __init__(self):
        super().__init__()
        self.log = logging.getLogger("app")
        self.log.addHandler(self)

    def close(self):
        logging.getLogger("app").removeHandler(self)
        super().close()


def scenario():
    capture = Capture()
    capture.close()
    return weakref.ref(capture)
