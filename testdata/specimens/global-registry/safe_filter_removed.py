# outcome: freed
"""close() takes the filter off the module's logger."""

import logging
import weakref

logger = logging.getLogger(__name__)


class Job:
    def __init__(self):
        logger.addFilter(self._accept)

    def _accept(self, record):
        return True

    def close(self):
        logger.removeFilter(self._accept)


def scenario():
    job = Job()
    job.close()
    return weakref.ref(job)
