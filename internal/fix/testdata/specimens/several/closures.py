# outcome: until-gc
"""A table of lambdas and a nested function capture the same owner."""
import weakref


class Counter:
    def __init__(self):
        self.count = 1
        self.views = {  # leak
            "double": lambda: self.count * 2,  # leak
            "text": lambda: f"{self.count}",  # leak
        }

        def bump():
            """Count one more."""
            self.count += 1

        self.bump = bump  # leak


def scenario():
    counter = Counter()
    counter.bump()
    assert [view() for view in counter.views.values()] == [4, "2"]
    return weakref.ref(counter)
