# outcome: freed
"""The stored name once held the output, but holds its shape by the time of the store."""

import weakref

import torch


class Flatten(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        flat = x.reshape(-1).clone()
        info = flat
        info = (x.shape, info.shape)
        ctx.info = info
        return flat

    @staticmethod
    def backward(ctx, grad):
        return grad.reshape(ctx.info[0])


def scenario():
    flat = Flatten.apply(torch.ones(2, 2, requires_grad=True))
    flat.sum().backward()
    return weakref.ref(flat)
