# outcome: freed
"""The losses are summed with their graphs because backward runs on the sum."""

import weakref

import torch
from torch import nn


def accumulate(model: nn.Module, chunks):
    total = 0
    for chunk in chunks:
        loss = model(chunk).pow(2).mean()
        total += loss
    total.backward()
    return total.item()


def scenario():
    chunks = [torch.ones(1, 2), torch.zeros(1, 2)]
    assert accumulate(nn.Linear(2, 1), chunks) >= 0
    return weakref.ref(chunks[0])
