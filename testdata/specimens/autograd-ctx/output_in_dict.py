# outcome: until-gc
"""The output goes onto ctx inside a dict of things for backward."""

import weakref

import torch


class Softplus(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x, beta):
        out = torch.log1p(torch.exp(beta * x)) / beta
        ctx.state = {"out": out, "beta": beta}  # leak
        return out

    @staticmethod
    def backward(ctx, grad):
        return grad * (1 - torch.exp(-ctx.state["beta"] * ctx.state["out"])), None


def scenario():
    out = Softplus.apply(torch.zeros(2, requires_grad=True), 2.0)
    out.sum().backward()
    return weakref.ref(out)
