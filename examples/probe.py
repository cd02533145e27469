"""A module that its own forward hook keeps alive. Run it, with PyTorch, to see that."""

import gc
import weakref

import torch
from torch import nn


class Probe(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.widths: list[int] = []
        self.body = nn.Linear(4, 2)
        self.body.register_forward_hook(self._record)

    def _record(self, module: nn.Module, args: object, output: torch.Tensor) -> None:
        self.widths.append(output.shape[-1])


if __name__ == "__main__":
    gc.disable()
    probe = Probe()
    watch = weakref.ref(probe)
    del probe
    print("alive after del:", watch() is not None)
    gc.collect()
    print("alive after gc.collect():", watch() is not None)
