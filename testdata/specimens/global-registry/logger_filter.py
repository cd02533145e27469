# outcome: forever
"""A module's logger keeps a filter that is a bound method."""

import logging
import weakref

logger = logging.getLogger(__name__)


class Job:
    def __init__(self, number):
        self.number = number
        logger.addFilter(self._tag)  # leak

    def _tag(self, record):
        record.job = self.number
        return True


def scenario():
    return weakref.ref(Job(7))
