import numpy as np

from .parts import Slicer


class Volume:
    def __init__(self, size):
        self.voxels = np.zeros(size)
        self.slicer = Slicer(0, owner=self)  # leak
