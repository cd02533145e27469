class Average:
    def __init__(self):
        self.sum, self.count = 0.0, 0

    def update(self, value):
        value = float(value.detach())
        self.sum += value
        self.count += 1
