# outcome: until-gc
"""The result is computed straight into ctx and returned from there."""

import weakref

import torch
from torch.autograd.function import Function, once_differentiable


class Normalise(Function):
    @staticmethod
    def forward(ctx, logits):
        ctx.probabilities = torch.softmax(logits, dim=-1)  # leak
        return ctx.probabilities

    @staticmethod
    @once_differentiable
    def backward(ctx, grad):
        p = ctx.probabilities
        return p * (grad - (grad * p).sum())


def scenario():
    probabilities = Normalise.apply(torch.zeros(2, requires_grad=True))
    probabilities[0].backward()
    return weakref.ref(probabilities)
