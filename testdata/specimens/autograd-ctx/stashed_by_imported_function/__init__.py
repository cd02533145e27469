# outcome: until-gc
"""A function in another file sets the attributes on ctx with setattr."""

import weakref

import torch

from .ops import Reciprocal


def scenario():
    x = torch.tensor(2.0, requires_grad=True)
    y = Reciprocal.apply(x)
    y.backward()
    assert x.grad.item() == -0.25
    return weakref.ref(y)
