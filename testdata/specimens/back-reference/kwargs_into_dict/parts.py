class Part:
    def __init__(self, **fields):
        self.__dict__.update(fields)  # leak


class Slicer(Part):
    def __init__(self, axis, **fields):
        super().__init__(**fields)
        self.axis = axis

    def middle(self):
        return self.owner.voxels.take(2, self.axis)
