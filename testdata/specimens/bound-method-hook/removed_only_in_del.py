# outcome: until-gc
"""The handle is removed in __del__, which the hook itself delays."""

import weakref

import torch


class Profiler:
    def __init__(self):
        self.calls = 0
        self.model = torch.nn.Linear(2, 2)
        self._handle = self.model.register_forward_hook(self._tick)  # leak

    def _tick(self, *_):
        self.calls += 1

    def __del__(self):
        self._handle.remove()


def scenario():
    profiler = Profiler()
    profiler.model(torch.ones(2))
    assert profiler.calls == 1
    return weakref.ref(profiler)
