# outcome: until-gc
"""The object's own future is given an exception whose frame holds the object."""

import io
import weakref
from concurrent.futures import Future


class Decode:
    def __init__(self, data):
        self.buffer = io.BytesIO(data)
        self.outcome = Future()

    def run(self):
        try:
            self.outcome.set_result(self.buffer.read().decode())
        except UnicodeDecodeError as error:
            self.outcome.set_exception(error)  # leak


def scenario():
    decode = Decode(b"\xff")
    decode.run()
    assert isinstance(decode.outcome.exception(), UnicodeDecodeError)
    return weakref.ref(decode)
