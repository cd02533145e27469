"""Each holder has a tensor of 4 MB, a view of it, an array of 1 MB, and a tensor that the program shares."""
import numpy
import torch

SHARED = torch.zeros(2_000_000)


class Holder:
    def __init__(self):
        self.weights = torch.zeros(1_000_000)
        self.row = self.weights[:10]
        self.tail = numpy.zeros(1_000_000, dtype="uint8")[5:]
        self.shared = SHARED
        self.step = self.run

    def run(self):
        pass


def scenario():
    Holder()
