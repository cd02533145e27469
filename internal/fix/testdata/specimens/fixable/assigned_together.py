# outcome: until-gc
"""One statement puts the output and a number on ctx."""
import weakref

import torch


class Exp(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x, rate):
        y = (rate * x).exp()
        ctx.y, ctx.rate = y, rate  # leak
        return y

    @staticmethod
    def backward(ctx, grad):
        return grad * ctx.y * ctx.rate, None


def scenario():
    x = torch.zeros((), requires_grad=True)
    y = Exp.apply(x, 3)
    y.backward()
    assert x.grad == 3
    return weakref.ref(y)
