# outcome: forever
import weakref
from .bus import get_bus
class Widget:
    def __init__(self):
        get_bus().subscribe("theme", self.restyle)  # leak
    def restyle(self):
        pass


def scenario():
    obj = Widget()
    return weakref.ref(obj)
