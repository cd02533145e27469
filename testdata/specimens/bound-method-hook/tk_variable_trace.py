# outcome: forever
"""The Tcl interpreter keeps a variable's trace callback out of the collector's sight."""

import tkinter as tk
import weakref


class SearchBox:
    def __init__(self, master):
        self.searches = []
        self.query = tk.StringVar(master)
        self.query.trace_add("write", self._on_edit)  # leak

    def _on_edit(self, *args):
        self.searches.append(self.query.get())


def scenario():
    box = SearchBox(tk.Tcl())
    box.query.set("cats")
    assert box.searches == ["cats"]
    return weakref.ref(box)
