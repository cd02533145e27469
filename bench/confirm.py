#!/usr/bin/env python3
"""Measure what `unleak confirm` adds to a small CPU training loop, in paired runs. See docs/confirm.md."""

from __future__ import annotations

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

LIMIT = 1.3
# The hook is a real leak, so that the probe has a finding to watch and to confirm.
TRAINING = """\
import sys

import torch
from torch import nn


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.body = nn.Sequential(nn.Linear(64, 128), nn.ReLU(), nn.Linear(128, 10))
        self.body.register_forward_hook(self.record)

    def record(self, module, inputs, output):
        self.last = output.detach()

    def forward(self, batch):
        return self.body(batch)


def train(steps):
    net = Net()
    optimizer = torch.optim.Adam(net.parameters())
    data = torch.utils.data.TensorDataset(torch.randn(steps * 32, 64), torch.randint(10, (steps * 32,)))
    for batch, labels in torch.utils.data.DataLoader(data, batch_size=32, shuffle=True):
        optimizer.zero_grad()
        nn.functional.cross_entropy(net(batch), labels).backward()
        optimizer.step()


torch.manual_seed(0)
torch.set_num_threads(1)
train(int(sys.argv[1]))
"""


def seconds(command: list[str], folder: str, expected: int) -> float:
    started = time.perf_counter()
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    elapsed = time.perf_counter() - started
    if done.returncode != expected or "partial" in done.stdout:
        sys.exit(f"{command[0]} exited with {done.returncode}; wanted a whole run and {expected}:\n{done.stderr}")
    return elapsed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("unleak", type=Path, help="the built command")
    parser.add_argument("python", type=Path, help="the path of a Python that has torch")
    parser.add_argument("--pairs", type=int, default=5)
    parser.add_argument("--steps", type=int, default=3000)
    options = parser.parse_args()
    if options.pairs < 1 or options.steps < 1:
        parser.error("--pairs and --steps must be at least 1")
    for program in (options.unleak, options.python):
        if not program.is_file():
            parser.error(f"{program} is not a file")
    plain = [str(options.python.absolute()), "train.py", str(options.steps)]
    probed = [str(options.unleak.absolute()), "confirm", "--", *plain]

    ratios = []
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "train.py").write_text(TRAINING, encoding="utf-8")
        seconds([*plain[:-1], "1"], folder, 0)  # Reads torch into the file cache.
        for pair in range(options.pairs):
            # The order alternates, so that a drift in the machine's load favours neither.
            if pair % 2:
                watched, alone = seconds(probed, folder, 1), seconds(plain, folder, 0)
            else:
                alone, watched = seconds(plain, folder, 0), seconds(probed, folder, 1)
            ratios.append(watched / alone)
            print(f"alone {alone:.2f} s, under confirm {watched:.2f} s: {ratios[-1]:.2f} times", flush=True)
    median = statistics.median(ratios)
    print(f"median {median:.2f} times, from {min(ratios):.2f} to {max(ratios):.2f}; the limit is {LIMIT}")
    return int(median > LIMIT)


if __name__ == "__main__":
    sys.exit(main())
