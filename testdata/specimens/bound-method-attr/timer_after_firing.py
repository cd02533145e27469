# outcome: until-gc
"""A Timer keeps its function after it has fired, unlike a Thread."""

import threading
import weakref


class Autosave:
    saved = False

    def schedule(self, delay):
        self.timer = threading.Timer(delay, self.save)  # leak
        self.timer.start()

    def save(self):
        self.saved = True


def scenario():
    autosave = Autosave()
    autosave.schedule(0)
    autosave.timer.join()
    assert autosave.saved
    return weakref.ref(autosave)
