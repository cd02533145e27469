# outcome: freed
"""The cached method is on an enum by way of a base class, and its members never go anyway."""

import enum
import functools
import weakref


class Choice(enum.IntEnum):
    pass


class Priority(Choice):
    LOW = 1
    HIGH = 2

    @functools.cache
    def title(self):
        return self.name.title()


class Ticket:
    def __init__(self, priority):
        self.heading = priority.title()


def scenario():
    ticket = Ticket(Priority.HIGH)
    assert ticket.heading == "High"
    return weakref.ref(ticket)
