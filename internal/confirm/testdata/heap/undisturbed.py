"""Ends the process if the watcher runs any of its code, or changes what a collection does."""
import gc
import os
import weakref

EVENTS = []


def trap(*args):
    os._exit(3)


class Meta(type):
    __eq__ = __hash__ = __getattr__ = __instancecheck__ = __subclasscheck__ = trap


class Plain:
    pass


class Wary(Plain, metaclass=Meta):
    __eq__ = __hash__ = __getattr__ = __sizeof__ = __bool__ = __len__ = __repr__ = trap
    __class__ = __dict__ = property(trap)

    def __init__(self):
        self.step = self.run

    def run(self):
        pass

    def __del__(self):
        EVENTS.append("finalized")


KEPT = Wary()


def scenario():
    EVENTS.clear()
    ref = weakref.ref(Wary(), lambda _: EVENTS.append("cleared"))
    gc.collect(0)
    left = sum(type(o) is Wary for o in gc.get_objects())
    if EVENTS != ["cleared", "finalized"] or ref() is not None or left != 1 or gc.garbage or gc.isenabled():
        trap()
