# outcome: until-gc
"""The context manager keeps its hooks after it has exited."""

import weakref

import torch
from torch.autograd.graph import saved_tensors_hooks


class Offload:
    def run(self, x):
        self.hooks = saved_tensors_hooks(self._pack, torch.clone)  # leak
        with self.hooks:
            x.exp().sum().backward()

    def _pack(self, tensor):
        self.packed = True
        return tensor.detach()


def scenario():
    offload = Offload()
    offload.run(torch.ones(2, requires_grad=True))
    assert offload.packed
    return weakref.ref(offload)
