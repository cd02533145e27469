# outcome: freed
import contextlib
import torch
import weakref
from torch import nn
class Probe:
    def __init__(self):
        self.net = nn.Linear(2, 2)
    def run(self, x):
        with self.net.register_forward_hook(self._record):
            self.net(x)
    def run_stack(self, x):
        with contextlib.ExitStack() as stack:
            handle = self.net.register_forward_hook(self._record)
            stack.callback(handle.remove)
            self.net(x)
    def _record(self, module, args, out):
        self.shape = out.shape


def scenario():
    obj = Probe()
    obj.run(torch.ones(2))
    obj.run_stack(torch.ones(2))
    return weakref.ref(obj)
