class lazy:
    def __init__(self, compute):
        self.compute = compute

    def __get__(self, instance, owner=None):
        if instance is None:
            return self
        value = instance.__dict__[self.compute.__name__] = self.compute(instance)
        return value
