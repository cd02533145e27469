# outcome: forever
# expect: warning
"""The hooked tensor is an argument frozen in the hook's partial."""

import functools
import weakref

import torch


def mask_gradient(activation, grad):
    return grad * (activation > 0)


def guided(x):
    hidden = torch.tanh(x)
    hidden.register_hook(functools.partial(mask_gradient, hidden))  # leak
    return hidden


def scenario():
    x = torch.tensor([-1.0], requires_grad=True)
    hidden = guided(x)
    hidden.backward()
    assert x.grad.item() == 0
    return weakref.ref(hidden)
