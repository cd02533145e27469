# outcome: until-gc
"""ctx keeps the derivative as a lambda, which captures the output."""

import weakref

import torch


class Tan(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        y = x.tan()
        ctx.pullback = lambda grad: grad * (1 + y * y)  # leak
        return y

    @staticmethod
    def backward(ctx, grad):
        return ctx.pullback(grad)


def scenario():
    x = torch.zeros(1, requires_grad=True)
    y = Tan.apply(x)
    y.backward()
    assert x.grad.item() == 1
    return weakref.ref(y)
