import numpy as np
import pandas as pd
from cachetools import LRUCache, cached

CACHE_BYTES = 16 * 1024 * 1024
METERS = [f"meter_{n}" for n in range(48)]

window_cache = LRUCache(maxsize=CACHE_BYTES, getsizeof=lambda f: int(f.memory_usage().sum()))


@cached(window_cache)
def load_window(end):
    index = pd.date_range(end=end, periods=2880, freq="min")
    rng = np.random.default_rng(int(end.timestamp()))
    return pd.DataFrame(rng.random((len(index), len(METERS))), index=index, columns=METERS)


def baseline(end):
    return load_window(end).mean().sum()


def recent_peak(end):
    return load_window(end).tail(60).sum(axis=1).max()


def run_schedule(start, runs):
    warnings = 0
    for now in pd.date_range(start, periods=runs, freq="15min"):
        if baseline(now) * 1.2 < recent_peak(now):
            warnings += 1
    return warnings


print("load warnings:", run_schedule("2024-05-01", 170))
