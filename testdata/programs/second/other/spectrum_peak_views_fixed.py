"""Finds the strongest frequencies of each recording in a survey."""
import numpy as np

RATE = 48_000
SAMPLES = 2**18
SITES = 120


def load_recording(number):
    rng = np.random.default_rng(number)
    t = np.arange(SAMPLES) / RATE
    return np.sin(2 * np.pi * (300 + number) * t) + rng.random(SAMPLES)


def power_spectrum(signal):
    return np.abs(np.fft.rfft(signal - signal.mean())) ** 2


def top_bins(power, k=5):
    order = np.argsort(power)[::-1]
    return order[:k].copy()


def survey(count):
    peaks = {}
    for number in range(count):
        power = power_spectrum(load_recording(number))
        peaks[f"site-{number:03}"] = top_bins(power)
    return peaks


def report(strongest):
    for site, bins in strongest.items():
        hertz = ", ".join(f"{b * RATE / SAMPLES:.0f}" for b in bins)
        print(f"{site}: {hertz} Hz")


if __name__ == "__main__":
    strongest = survey(SITES)
    report(strongest)
