# outcome: forever
"""The epoch's total keeps the graph of a penalty that backward never visits."""

import weakref

import torch
from torch import nn

EPOCH_PENALTIES = []


def train_epoch(model: nn.Module, batches):
    running = 0.0
    for batch in batches:
        model(batch).mean().backward()
        penalty = model(batch).abs().mean()
        running += penalty  # warning ULK009
    EPOCH_PENALTIES.append(running / len(batches))  # leak


def scenario():
    batches = [torch.ones(1, 2), torch.zeros(1, 2)]
    train_epoch(nn.Linear(2, 1), batches)
    return weakref.ref(batches[0])
