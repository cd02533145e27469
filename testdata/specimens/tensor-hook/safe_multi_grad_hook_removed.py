# outcome: freed
"""The hook over several tensors is removed after backward()."""

import weakref

import torch
from torch.autograd.graph import register_multi_grad_hook


class Probe:
    def run(self):
        self.hidden = torch.ones(2, requires_grad=True) * 2
        handle = register_multi_grad_hook([self.hidden], self._record)
        self.hidden.sum().backward()
        handle.remove()

    def _record(self, grads):
        self.count = len(grads)


def scenario():
    probe = Probe()
    probe.run()
    assert probe.count == 1
    return weakref.ref(probe)
