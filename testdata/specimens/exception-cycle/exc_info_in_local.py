# outcome: until-gc
"""The traceback from sys.exc_info() stays in a local, beside a tensor."""

import sys
import weakref

import torch


def try_reshape(batch: torch.Tensor, width):
    try:
        return batch.view(-1, width).shape
    except RuntimeError:
        kind, _, trace = sys.exc_info()  # leak
        return f"{kind.__name__} on line {trace.tb_lineno}"


def scenario():
    batch = torch.ones(5)
    assert try_reshape(batch, 2).startswith("RuntimeError")
    return weakref.ref(batch)
