# holder: state|monitor|Monitor
"""Flags anomalies in a vibration feed with a pretrained recurrent forecaster."""
import logging

import numpy as np
import torch

log = logging.getLogger("monitor")
CHANNELS = 64
WINDOW = 2048


class Forecaster(torch.nn.Module):
    def __init__(self, hidden=32):
        super().__init__()
        self.cell = torch.nn.GRUCell(WINDOW, hidden)
        self.out = torch.nn.Linear(hidden, 1)

    def forward(self, window, state=None):
        state = self.cell(window, state)
        return self.out(state).squeeze(-1), state


class Monitor:
    def __init__(self, model, threshold):
        self.model = model.eval()
        self.threshold = threshold
        self.state = None

    def on_window(self, samples):
        window = torch.from_numpy(samples).float()
        expected, self.state = self.model(window, self.state)  # leak
        error = (expected - window[:, -1]).abs().mean().item()
        if error > self.threshold:
            log.warning("anomaly, error %.2f", error)
        return error


def feed(count):
    rng = np.random.default_rng(0)
    for _ in range(count):
        yield rng.random((CHANNELS, WINDOW))


if __name__ == "__main__":
    monitor = Monitor(Forecaster(), threshold=5.0)
    worst = 0.0
    for samples in feed(350):
        worst = max(worst, monitor.on_window(samples))
    print("worst error", worst)
