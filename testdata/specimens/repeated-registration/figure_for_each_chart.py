# outcome: forever
"""pyplot keeps each figure, and with it what the figure was given."""
import gc
import warnings
import weakref

import matplotlib.pyplot as plt


class Series:
    pass


def draw(series):
    figure = plt.figure()  # leak
    figure.series = series
    return weakref.ref(series)


def scenario():
    plt.switch_backend("Agg")
    warnings.simplefilter("ignore")
    for _ in range(25):
        drawn = draw(Series())
    gc.collect()  # A figure is in cycles of its own.
    return drawn
