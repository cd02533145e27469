# outcome: freed
"""A scheduler drops an event once it has run."""

import sched
import weakref


class Reminder:
    def wait(self):
        scheduler = sched.scheduler()
        scheduler.enter(0, 1, self._ring)
        scheduler.run()

    def _ring(self):
        self.rang = True


def scenario():
    reminder = Reminder()
    reminder.wait()
    assert reminder.rang
    return weakref.ref(reminder)
