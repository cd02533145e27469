# outcome: forever
"""The project configures lru_cache once and imports it under its own name."""

import weakref

from .settings import remembered


class Font:
    size = 12

    @remembered  # leak
    def width(self, text):
        return len(text) * self.size


def scenario():
    font = Font()
    assert font.width("ab") == 24
    return weakref.ref(font)
