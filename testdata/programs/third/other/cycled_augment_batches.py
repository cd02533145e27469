# holder: cycle|batches|stream
import itertools

import numpy as np


class PatchLoader:
    """Draws freshly augmented patches on every pass."""

    def __init__(self, steps, seed=0):
        self.steps = steps
        self.rng = np.random.default_rng(seed)

    def __iter__(self):
        for _ in range(self.steps):
            patches = self.rng.random((64, 3072), dtype=np.float32)
            yield patches, patches[:, :16].sum(axis=1)


def fit(loader, iterations):
    weights = np.zeros(3072, dtype=np.float32)
    stream = itertools.cycle(loader)  # leak
    for iteration in range(iterations):
        patches, target = next(stream)  # leak
        error = patches @ weights - target
        weights -= 5e-4 * (error @ patches) / len(error)
        if iteration % 100 == 0:
            print(iteration, float(np.mean(error**2)))
    return weights


if __name__ == "__main__":
    fitted = fit(PatchLoader(steps=240), iterations=280)
    print("norm", float(np.linalg.norm(fitted)))
