# outcome: until-gc
"""The hook is on the module itself. Each copy must count its own calls."""
import copy
import pickle
import weakref

import torch


class Counted(torch.nn.Identity):
    def __init__(self):
        super().__init__()
        self.calls = 0
        self.register_forward_hook(self._count)  # leak

    def _count(self, module, args, output):
        module.last = output.shape
        self.calls += 1


def scenario():
    layer = Counted()
    for clone in (copy.deepcopy(layer), pickle.loads(pickle.dumps(layer))):
        clone(torch.ones(1))
        assert (clone.calls, layer.calls, clone.last) == (1, 0, (1,))
    return weakref.ref(layer)
