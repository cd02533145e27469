# outcome: freed
"""The traceback is kept as text."""

import io
import traceback
import weakref


class Parse:
    def __init__(self, text):
        self.source = io.StringIO(text)

    def run(self):
        try:
            self.value = int(self.source.read())
        except ValueError as error:
            self.details = traceback.format_exc()
            self.reason = f"bad input: {error}"


def scenario():
    parse = Parse("x")
    parse.run()
    assert "ValueError" in parse.details
    return weakref.ref(parse)
