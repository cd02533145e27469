# holder: Gcf|figs|Figure|fig
import io

import matplotlib

matplotlib.use("Agg")
import matplotlib.pyplot as plt
import numpy as np

LEVELS = (850, 700, 500)


def pressure_field(hour, level):
    y, x = np.ogrid[0:6:300j, 0:9:450j]
    return level + 8 * np.sin(x + hour / 5) * np.cos(y)


def draw(field, title):
    fig, ax = plt.subplots(figsize=(9, 6), dpi=100)  # leak
    ax.imshow(field, cmap="coolwarm", interpolation="nearest")
    ax.set_title(title)
    ax.set_axis_off()
    target = io.BytesIO()
    fig.savefig(target, format="raw")
    return target.tell()


written = 0
for hour in range(0, 48, 3):
    for level in LEVELS:
        written += draw(pressure_field(hour, level), f"{level} hPa, +{hour} h")
print(written, "bytes rendered")
