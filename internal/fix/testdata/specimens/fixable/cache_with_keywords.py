# outcome: forever
"""The key has several parts, and one parameter is already called key."""
import functools
import weakref


class Index:
    @functools.cache  # leak
    def find(self, key: str, *, limit: int = 2) -> list:
        return [key] * limit


def scenario():
    index = Index()
    assert index.find("a") is index.find("a") and index.find("a", limit=1) == ["a"]
    return weakref.ref(index)
