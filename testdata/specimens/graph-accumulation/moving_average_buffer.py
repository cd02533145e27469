# outcome: forever
# expect: note
"""A running mean is updated from activations that still have their graph."""

import weakref

import torch
from torch import nn


class Centre(nn.Module):
    def __init__(self):
        super().__init__()
        self.project = nn.Linear(2, 2)
        self.register_buffer("mean", torch.zeros(2))

    def forward(self, x):
        hidden = self.project(x)
        self.mean = 0.9 * self.mean + 0.1 * hidden.mean(0)  # leak
        return hidden - self.mean


MODEL = Centre()


def scenario():
    first = torch.ones(3, 2)
    MODEL(first)
    MODEL(torch.zeros(3, 2))
    return weakref.ref(first)
