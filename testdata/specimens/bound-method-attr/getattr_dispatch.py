# outcome: until-gc
# expect: note
import weakref
class Pool:
    def __init__(self, mode="mean"):
        self.reduce = getattr(self, f"_{mode}")  # leak
    def _mean(self, xs):
        return sum(xs) / len(xs)


def scenario():
    obj = Pool()
    return weakref.ref(obj)
