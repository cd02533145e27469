# outcome: freed
"""The hook's own parameter has the same name as the hooked tensor."""

import weakref

import torch


def clip_gradient(x, limit):
    x.register_hook(lambda x: x.clamp(-limit, limit))
    return x


def scenario():
    source = torch.ones(1, requires_grad=True)
    hidden = clip_gradient(source + 1, 0.5)
    hidden.backward()
    assert source.grad.item() == 0.5
    return weakref.ref(hidden)
