# outcome: freed
"""The context manager lasts for one block, and backward() frees what was saved."""

import weakref

import torch
from torch.autograd.graph import saved_tensors_hooks


class Offload:
    def run(self, x):
        with saved_tensors_hooks(self._pack, torch.clone):
            x.exp().sum().backward()

    def _pack(self, tensor):
        self.packed = True
        return tensor.detach()


def scenario():
    offload = Offload()
    offload.run(torch.ones(2, requires_grad=True))
    assert offload.packed
    return weakref.ref(offload)
