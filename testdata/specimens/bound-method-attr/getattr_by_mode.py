# outcome: until-gc
"""The method is looked up by name and kept for later calls."""

import weakref

import torch
from torch import nn


class Pooling(nn.Module):
    def __init__(self, mode):
        super().__init__()
        self.pool = getattr(self, f"_pool_{mode}")  # leak

    def _pool_mean(self, x):
        return x.mean()

    def _pool_max(self, x):
        return x.max()

    def forward(self, x):
        return self.pool(x)


def scenario():
    pooling = Pooling("max")
    assert pooling(torch.tensor([1.0, 4.0])) == 4
    return weakref.ref(pooling)
