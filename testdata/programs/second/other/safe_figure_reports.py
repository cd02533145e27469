import io
from contextlib import contextmanager

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.figure import Figure


@contextmanager
def chart(target):
    fig, ax = plt.subplots(figsize=(3, 2))
    try:
        yield ax
        fig.savefig(target, format="png")
    finally:
        plt.close(fig)


def thumbnail(values):
    fig = Figure(figsize=(1, 1))
    fig.subplots().plot(values)
    png = io.BytesIO()
    fig.savefig(png, format="png")
    return png.getvalue()


def live_view(values):
    plt.figure("live", figsize=(3, 2))
    plt.clf()
    plt.plot(values)
    plt.draw()


if __name__ == "__main__":
    rng = np.random.default_rng(0)
    for run in range(10):
        values = rng.random(50).cumsum()
        with chart(io.BytesIO()) as ax:
            ax.hist(values)
        live_view(values)
        print(run, len(thumbnail(values)))
