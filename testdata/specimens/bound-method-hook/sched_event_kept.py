# outcome: until-gc
"""A scheduler's event keeps its action after it has run."""

import sched
import weakref


class Reminder:
    def wait(self):
        scheduler = sched.scheduler()
        self.event = scheduler.enter(0, 1, self._ring)  # leak
        scheduler.run()

    def _ring(self):
        self.rang = True


def scenario():
    reminder = Reminder()
    reminder.wait()
    assert reminder.rang
    return weakref.ref(reminder)
