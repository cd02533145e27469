# outcome: freed
"""A logger that is constructed directly is in no registry."""

import logging
import weakref


class Job:
    def report(self):
        log = logging.Logger("job")
        log.addFilter(self._accept)
        log.error("unseen")

    def _accept(self, record):
        self.message = record.getMessage()
        return False


def scenario():
    job = Job()
    job.report()
    assert job.message == "unseen"
    return weakref.ref(job)
