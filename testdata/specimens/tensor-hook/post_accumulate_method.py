# outcome: forever
"""Each parameter's post-accumulate hook is a method of the module that owns it."""

import weakref

import torch
from torch import nn


class EagerUpdate(nn.Module):
    def __init__(self):
        super().__init__()
        self.rate = 0.5
        self.weight = nn.Parameter(torch.ones(1))
        for parameter in self.parameters():
            parameter.register_post_accumulate_grad_hook(self._update)  # leak

    def _update(self, parameter):
        parameter.data -= self.rate * parameter.grad


def scenario():
    module = EagerUpdate()
    module.weight.sum().backward()
    assert module.weight.item() == 0.5
    return weakref.ref(module)
