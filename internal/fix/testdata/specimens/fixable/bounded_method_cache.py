# outcome: forever
"""A cache on a method has a bound, which must still evict."""
import functools
import weakref


class Squares:
    computed = 0

    @functools.lru_cache(maxsize=2)  # leak
    def of(self, n):
        self.computed += 1
        return n * n


def scenario():
    squares = Squares()
    assert [squares.of(n) for n in (1, 1, 2, 3, 1)] == [1, 1, 4, 9, 1]
    assert squares.computed == 4
    return weakref.ref(squares)
