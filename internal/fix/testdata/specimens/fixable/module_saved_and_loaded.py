# outcome: until-gc
"""A model's deep copy, and its saved and loaded copy, each call their own hook."""
import copy
import io
import weakref

import torch
from torch import nn


class Probe(nn.Module):
    def __init__(self):
        super().__init__()
        self.calls = 0
        self.body = nn.Linear(2, 2)
        self.body.register_forward_hook(self._count)  # leak

    def _count(self, module, args, output):
        self.calls += 1

    def forward(self, x):
        return self.body(x)


def scenario():
    model, file = Probe(), io.BytesIO()
    torch.save(model, file)
    file.seek(0)
    copied, loaded = copy.deepcopy(model), torch.load(file, weights_only=False)
    for calls, each in enumerate((model, copied, loaded), 1):
        for _ in range(calls):
            each(torch.ones(2))
    assert (model.calls, copied.calls, loaded.calls) == (1, 2, 3)
    ref = weakref.ref(model)
    del model
    copied(torch.ones(2)), loaded(torch.ones(2))
    assert (copied.calls, loaded.calls) == (3, 4)
    return ref
