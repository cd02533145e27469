#!/usr/bin/env python3
"""Measure what `unleak confirm` adds to the CPU time of two programs, in paired runs on Linux. See docs/confirm.md."""

from __future__ import annotations

import argparse
import ctypes
import os
import resource
import statistics
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

PR_SET_CHILD_SUBREAPER = 36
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
# It grows by two million small objects, each of which a snapshot has to visit.
BIG_HEAP = """\
import sys


class Row:
    def __init__(self, i):
        self.i = [i]


rows = [Row(i) for i in range(int(sys.argv[1]))]
"""
# The source, its argument, what confirm exits with and says, and the limit.
PROGRAMS = {
    "no growth": (TRAINING, 3000, 1, "Confirmed 1 of", 1.1),
    "big heap": (BIG_HEAP, 1_000_000, 0, "1 holder grew", 6.0),
}


def used() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def seconds(command: list[str], folder: str, expected: int = 0, said: str = "") -> float:
    """Return the CPU time of a command and of all that it starts, orphans included."""
    before = used()
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    with suppress(ChildProcessError):
        while True:
            os.wait()
    if done.returncode != expected or "partial" in done.stdout or said not in done.stderr:
        sys.exit(f"{command[0]} exited with {done.returncode}; wanted a whole run and {expected}:\n{done.stderr}")
    return used() - before


def within_limit(name: str, unleak: Path, python: Path, pairs: int) -> bool:
    source, argument, expected, said, limit = PROGRAMS[name]
    plain = [str(python), "program.py", str(argument)]
    probed = [str(unleak), "confirm", "--", *plain]
    ratios = []
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "program.py").write_text(source, encoding="utf-8")
        seconds([*plain[:-1], "1"], folder)  # Reads its imports into the file cache.
        for pair in range(pairs):
            # The order alternates, so that a drift in the machine's load favours neither.
            if pair % 2:
                watched, alone = seconds(probed, folder, expected, said), seconds(plain, folder)
            else:
                alone, watched = seconds(plain, folder), seconds(probed, folder, expected, said)
            ratios.append(watched / alone)
            print(f"{name}: alone {alone:.2f} s, under confirm {watched:.2f} s: {ratios[-1]:.2f} times", flush=True)
    median = statistics.median(ratios)
    print(f"{name}: median {median:.2f} times, from {min(ratios):.2f} to {max(ratios):.2f}; the limit is {limit}")
    return median <= limit


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("unleak", type=Path, help="the built command")
    parser.add_argument("python", type=Path, help="the path of a Python that has torch")
    parser.add_argument("--pairs", type=int, default=11)
    options = parser.parse_args()
    if options.pairs < 1:
        parser.error("--pairs must be at least 1")
    for program in (options.unleak, options.python):
        if not program.is_file():
            parser.error(f"{program} is not a file")
    # The copies that take snapshots are nobody's children, and their time would go uncounted.
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1)
    passed = [within_limit(n, options.unleak.absolute(), options.python.absolute(), options.pairs) for n in PROGRAMS]
    return int(not all(passed))


if __name__ == "__main__":
    sys.exit(main())
