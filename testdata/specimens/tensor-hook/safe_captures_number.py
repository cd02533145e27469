# outcome: freed
"""The hook captures the tensor's element count, read before the hook is made."""

import weakref

import torch


def average_gradient(features):
    count = features.numel()

    def divide(grad):
        return grad / count

    features.register_hook(divide)


def scenario():
    x = torch.ones(4, requires_grad=True)
    features = x + 1
    average_gradient(features)
    features.sum().backward()
    assert x.grad[0] == 0.25
    return weakref.ref(features)
