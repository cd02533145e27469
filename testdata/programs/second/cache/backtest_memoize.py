# holder: memo|rolling_features
from functools import wraps

import numpy as np
import pandas as pd


def memoize(fn):
    memo = {}

    @wraps(fn)
    def wrapper(*args, **kwargs):
        key = (args, tuple(sorted(kwargs.items())))
        if key not in memo:
            memo[key] = fn(*args, **kwargs)  # leak
        return memo[key]

    return wrapper


@memoize  # leak
def rolling_features(symbol, as_of):
    rng = np.random.default_rng(as_of.value % 2**32)
    close = pd.Series(100 + rng.standard_normal(30_000).cumsum() / 10, name=symbol)
    return pd.DataFrame({"close": close, "fast": close.rolling(20).mean(), "slow": close.rolling(200).mean()})


def signal(symbol, now):
    last = rolling_features(symbol, now).iloc[-1]
    return 1 if last.fast > last.slow else -1


def position_size(symbol, now, capital=10_000):
    return capital / rolling_features(symbol, now).close.iloc[-1]


if __name__ == "__main__":
    exposure = 0.0
    for now in pd.date_range("2024-01-02 09:30", periods=100, freq="min"):
        for symbol in ("AAA", "BBB"):
            exposure += signal(symbol, now) * position_size(symbol, now)
    print(round(exposure, 2))
