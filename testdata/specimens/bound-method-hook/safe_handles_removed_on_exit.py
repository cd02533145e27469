# outcome: freed
"""A list of hook handles is emptied when the with block ends."""

import weakref

import torch
from torch import nn


class CallCounter:
    def __init__(self):
        self.model = nn.Sequential(nn.Linear(2, 2), nn.Tanh())
        self.calls = 0

    def __enter__(self):
        self._handles = [layer.register_forward_hook(self._count) for layer in self.model.children()]
        return self

    def __exit__(self, *exc_info):
        for handle in self._handles:
            handle.remove()

    def _count(self, module, args, output):
        self.calls += 1


def scenario():
    with CallCounter() as counter:
        counter.model(torch.ones(2))
    assert counter.calls == 2
    return weakref.ref(counter)
