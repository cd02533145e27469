# outcome: forever
"""A WeakSet of listeners loses a bound method at once, so the cache is never emptied."""

import weakref


class MemoryPressure:
    def __init__(self):
        self._listeners = weakref.WeakSet()

    def listen(self, listener):
        self._listeners.add(listener)  # leak

    def announce(self):
        for listener in self._listeners:
            listener()


class Tiles:
    def __init__(self, pressure: MemoryPressure):
        self.loaded = []
        pressure.listen(self.evict)  # leak

    def evict(self):
        self.loaded.clear()


class Tile:
    pass


PRESSURE = MemoryPressure()
TILES = Tiles(PRESSURE)


def scenario():
    tile = Tile()
    TILES.loaded.append(tile)
    PRESSURE.announce()
    return weakref.ref(tile)
