# outcome: until-gc
"""A recorder hooks each layer of the network that it built, and keeps the handles unused."""

import weakref
from functools import partial

import torch
from torch import nn


class FeatureTaps:
    def __init__(self):
        self.net = nn.Sequential(nn.Linear(2, 3), nn.ReLU())
        self.sizes = {}
        self.handles = []
        for name, layer in self.net.named_children():
            handle = layer.register_forward_pre_hook(partial(self._tap, name))  # leak
            self.handles.append(handle)

    def _tap(self, name, module, args):
        self.sizes[name] = args[0].numel()


def scenario():
    taps = FeatureTaps()
    taps.net(torch.ones(2))
    assert taps.sizes == {"0": 2, "1": 3}
    return weakref.ref(taps)
