# outcome: forever
"""A hook for all modules is registered, and its handle thrown away."""

import weakref

import torch
from torch.nn.modules.module import register_module_forward_hook


class NanWatch:
    def __init__(self):
        self.found = False
        register_module_forward_hook(self._inspect)  # leak

    def _inspect(self, module, args, output):
        self.found |= bool(output.isnan().any())


def scenario():
    watch = NanWatch()
    torch.nn.Identity()(torch.tensor(float("nan")))
    assert watch.found
    return weakref.ref(watch)
