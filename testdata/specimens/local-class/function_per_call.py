# outcome: until-gc
"""An autograd function is defined on each call so that it can capture the mask."""

import weakref

import torch


def masked_gradient(x, mask: torch.Tensor):
    class Masked(torch.autograd.Function):  # leak
        @staticmethod
        def forward(ctx, x):
            return x.clone()

        @staticmethod
        def backward(ctx, grad):  # leak
            return grad * mask  # leak

    return Masked.apply(x)


def scenario():
    x, mask = torch.ones(2, requires_grad=True), torch.tensor([1.0, 0.0])
    masked_gradient(x, mask).sum().backward()
    assert x.grad.tolist() == [1, 0]
    return weakref.ref(mask)
