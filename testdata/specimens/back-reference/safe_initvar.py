# outcome: freed
import weakref
import numpy as np
from dataclasses import dataclass, field
from dataclasses import InitVar
@dataclass
class Summary:
    source: InitVar[object]
    size: int = 0
    def __post_init__(self, source):
        self.size = len(source.pixels)
class Canvas:
    def __init__(self):
        self.pixels = np.zeros(4)
        self.summary = Summary(self)


def scenario():
    obj = Canvas()
    return weakref.ref(obj)
