import numpy as np


class Gazetteer:
    """Loads every shard once, then answers queries from memory."""

    def __init__(self, shard_count):
        self.shards = []
        for number in range(shard_count):
            self.shards.append(self._read_shard(number))

    @staticmethod
    def _read_shard(number):
        steps = np.random.default_rng(number).integers(1, 50, size=500_000)
        return np.cumsum(steps)

    def locate(self, code):
        shard = self.shards[code % len(self.shards)]
        return int(shard.searchsorted(code))


def main():
    gazetteer = Gazetteer(shard_count=24)
    hits_by_region = {}
    for request in range(400_000):
        region = gazetteer.locate(request * 29) // 50_000
        hits_by_region[region] = hits_by_region.get(region, 0) + 1
    print(sorted(hits_by_region.items()))


if __name__ == "__main__":
    main()
