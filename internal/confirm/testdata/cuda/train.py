"""Keeps each step's graph on the GPU. With an argument, it goes on until its share of the device is full."""
import itertools, sys, time

import torch
from torch import nn


def evaluate(model, steps):
    outputs = []
    for _ in steps:
        outputs.append(model(torch.rand(2048, 1024, device="cuda")).mean())
        time.sleep(0.03)


model = nn.Sequential(nn.Linear(1024, 1024), nn.ReLU(), nn.Linear(1024, 8))
time.sleep(1)
assert not torch.cuda.is_initialized()
if sys.argv[1:]:
    torch.cuda.set_per_process_memory_fraction((1 << 30) / torch.cuda.get_device_properties(0).total_memory)
evaluate(model.cuda(), itertools.count() if sys.argv[1:] else range(60))
