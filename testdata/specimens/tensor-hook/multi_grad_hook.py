# outcome: forever
"""A hook over several tensors reaches the object that keeps one of them."""

import weakref

import torch
from torch.autograd.graph import register_multi_grad_hook


class Probe:
    def run(self):
        self.hidden = torch.ones(2, requires_grad=True) * 2
        register_multi_grad_hook([self.hidden], self._record)  # leak
        self.hidden.sum().backward()

    def _record(self, grads):
        self.count = len(grads)


def scenario():
    probe = Probe()
    probe.run()
    assert probe.count == 1
    return weakref.ref(probe)
