import toolkit.events.observable as observable


class Cart:
    def __init__(self):
        self.total = 0
        self.prices = observable.Observable()
        self.prices.observe(self.reprice)  # leak

    def reprice(self, amount):
        self.total += amount
