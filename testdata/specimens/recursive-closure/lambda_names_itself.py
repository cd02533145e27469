# outcome: until-gc
"""A lambda recurses through its own variable and captures a tensor."""

import weakref

import torch


def scale_all(batch, factor):
    scale = lambda x: [scale(y) for y in x] if isinstance(x, list) else x * factor  # leak
    return scale(batch)


def scenario():
    factor = torch.tensor(2.0)
    assert scale_all([1, [3]], factor) == [2, [6]]
    return weakref.ref(factor)
