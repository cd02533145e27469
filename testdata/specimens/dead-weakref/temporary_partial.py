# outcome: forever
"""Nothing but a weak reference holds the partial that should drop the reply."""

import weakref
from functools import partial

PENDING = {}


class Reply:
    pass


class Call:
    def __init__(self, number, reply):
        PENDING[number] = reply
        self._forget = weakref.ref(partial(PENDING.pop, number))  # leak

    def finish(self):
        forget = self._forget()
        if forget is not None:
            forget()


def scenario():
    reply = Reply()
    Call(1, reply).finish()
    return weakref.ref(reply)
