# outcome: freed
"""close() removes the trace, which deletes its Tcl command."""

import tkinter as tk
import weakref


class SearchBox:
    def __init__(self, master):
        self.query = tk.StringVar(master)
        self._trace = self.query.trace_add("write", self._on_edit)

    def _on_edit(self, *args):
        self.edited = True

    def close(self):
        self.query.trace_remove("write", self._trace)


def scenario():
    box = SearchBox(tk.Tcl())
    box.query.set("cats")
    assert box.edited
    box.close()
    return weakref.ref(box)
