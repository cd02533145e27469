import heapq
import itertools

import numpy as np


class Leaderboard:
    def __init__(self, keep):
        self.keep = keep
        self.entries = []
        self._tiebreak = itertools.count()

    def offer(self, score, weights):
        heapq.heappush(self.entries, (score, next(self._tiebreak), weights))
        if len(self.entries) > self.keep:
            heapq.heappop(self.entries)

    def best(self):
        return max(self.entries)[2]


class Search:
    def __init__(self, size):
        self.rng = np.random.default_rng(0)
        self.size = size
        self.board = Leaderboard(keep=5)
        self.window = []

    def step(self):
        weights = self.rng.random(self.size)
        score = -float(np.abs(weights - 0.5).mean())
        self.board.offer(score, weights)
        self.window.append(score)
        self.window = self.window[-100:]


if __name__ == "__main__":
    search = Search(50_000)
    for _ in range(600):
        search.step()
    print(search.board.best()[:3], np.mean(search.window))
