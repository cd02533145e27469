# holder: histogram|Scene|_lru_cache_wrapper|lru_cache
import functools

import numpy as np


class Scene:
    def __init__(self, scene_id):
        self.scene_id = scene_id
        rng = np.random.default_rng(scene_id)
        self.bands = rng.integers(0, 4096, size=(4, 480, 480), dtype=np.uint16)

    @functools.lru_cache(maxsize=None)  # leak
    def histogram(self, band):  # leak
        return np.bincount(self.bands[band].ravel() >> 6, minlength=64)

    def cloud_cover(self):
        counts = self.histogram(0)  # leak
        return counts[48:].sum() / counts.sum()

    def is_dark(self):
        return self.histogram(0).argmax() < 4


def usable_scenes(scene_ids):
    for scene_id in scene_ids:
        scene = Scene(scene_id)
        if scene.cloud_cover() < 0.25 and not scene.is_dark():
            yield scene_id


if __name__ == "__main__":
    print(len(list(usable_scenes(range(100)))), "usable scenes")
