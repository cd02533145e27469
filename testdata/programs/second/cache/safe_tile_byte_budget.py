import threading
from collections import OrderedDict


class TileStore:
    def __init__(self, budget):
        self.budget = budget
        self.used = 0
        self._tiles = OrderedDict()
        self._lock = threading.Lock()

    def get(self, z, x, y):
        key = (z, x, y)
        with self._lock:
            if key in self._tiles:
                self._tiles.move_to_end(key)
                return self._tiles[key]
            tile = self._tiles[key] = render_tile(z, x, y)
            self.used += len(tile)
            shrink(self, self._tiles)
            return tile


def shrink(store, tiles):
    while store.used > store.budget:
        _, oldest = tiles.popitem(last=False)
        store.used -= len(oldest)


def render_tile(z, x, y):
    return bytes([z, x % 256, y % 256, 255]) * 65_536


STORE = TileStore(budget=8 << 20)

if __name__ == "__main__":
    served = 0
    for x in range(40):
        for y in range(30):
            served += len(STORE.get(12, x, y))
    print(served, STORE.used)
