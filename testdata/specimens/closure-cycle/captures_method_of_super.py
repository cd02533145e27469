# outcome: until-gc
"""The nested function never names self, but captures a method read through super()."""

import weakref


class Store:
    def get(self, key):
        return key.upper()


class TrimmingStore(Store):
    def __init__(self):
        fetch = super().get

        def get(key):
            return fetch(key.strip())

        self.__dict__["get"] = get  # leak


def scenario():
    store = TrimmingStore()
    assert store.get(" a ") == "A"
    return weakref.ref(store)
