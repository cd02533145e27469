import gc
import io

import matplotlib

matplotlib.use("Agg")
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd


def load_readings(stations=28, days=60):
    rng = np.random.default_rng(3)
    return pd.DataFrame(
        {
            "station": np.repeat(np.arange(stations), days),
            "day": np.tile(np.arange(days), stations),
            "pm25": rng.gamma(4, 5, stations * days),
        }
    )


def render(station, readings):
    fig, ax = plt.subplots(figsize=(12, 8), dpi=120)
    ax.plot(readings["day"], readings["pm25"])
    ax.axhline(35, color="red", linestyle="--")
    ax.set_title(f"Station {station}")
    png = io.BytesIO()
    fig.savefig(png, format="png")
    plt.close(fig)
    return png.getvalue()


def main():
    df = load_readings()
    for station, readings in df.groupby("station"):
        print(station, len(render(station, readings)), "bytes")
        gc.collect()


if __name__ == "__main__":
    main()
