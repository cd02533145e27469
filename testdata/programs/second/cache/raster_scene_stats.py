# holder: band_mean|Scene
import functools
from pathlib import PurePath

import numpy as np


def read_raster(path):
    seed = int(path.stem.split("_")[1])
    return np.random.default_rng(seed).random((4, 256, 256), dtype=np.float32)


class Scene:
    BANDS = ("blue", "green", "red", "nir")

    def __init__(self, path):
        self.path = PurePath(path)
        self.pixels = read_raster(self.path)

    @functools.cache  # leak
    def band_mean(self, band):  # leak
        return float(self.pixels[self.BANDS.index(band)].mean())

    def ndvi(self):
        return (self.band_mean("nir") - self.band_mean("red")) / (self.band_mean("nir") + self.band_mean("red"))

    def is_cloudy(self):
        return self.band_mean("blue") > 0.6


def greener(best, path):
    scene = Scene(path)
    if scene.is_cloudy():
        return best
    return max(best, (scene.ndvi(), scene.path.name))


if __name__ == "__main__":
    paths = (f"tiles/scene_{n}.tif" for n in range(150))
    print(functools.reduce(greener, paths, (-1.0, "")))
