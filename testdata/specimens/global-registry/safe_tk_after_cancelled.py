# outcome: freed
"""close() cancels the pending Tk timer, which deletes its command."""

import tkinter
import weakref

ROOT = tkinter.Tcl()


class Blinker:
    def __init__(self, widget: tkinter.Misc):
        self.widget = widget
        self._pending = widget.after(500, self.blink)

    def blink(self):
        self._pending = self.widget.after(500, self.blink)

    def close(self):
        self.widget.after_cancel(self._pending)


def scenario():
    blinker = Blinker(ROOT)
    blinker.close()
    return weakref.ref(blinker)
