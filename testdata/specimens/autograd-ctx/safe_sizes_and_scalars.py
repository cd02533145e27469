# outcome: freed
"""Sizes from a comprehension, a Python number and a flag are all that ctx keeps."""

import weakref

import torch


class Join(torch.autograd.Function):
    @staticmethod
    def forward(ctx, dim, *parts):
        joined = torch.cat(parts, dim)
        ctx.dim = dim
        ctx.sizes = [part.size(dim) for part in parts]
        ctx.peak = joined.abs().max().item()
        ctx.is_empty = joined.numel() == 0
        return joined

    @staticmethod
    def backward(ctx, grad):
        return None, *grad.split(ctx.sizes, ctx.dim)


def scenario():
    joined = Join.apply(0, torch.ones(1, requires_grad=True), torch.ones(2))
    joined.sum().backward()
    return weakref.ref(joined)
