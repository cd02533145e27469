# outcome: freed
"""An imported function calls the lambda and returns only its result."""

import weakref

from .retrying import retry


class Config:
    def __init__(self, text):
        self.text = text
        self.port = retry(lambda: int(self.text), attempts=3)


def scenario():
    config = Config("8080")
    assert config.port == 8080
    return weakref.ref(config)
