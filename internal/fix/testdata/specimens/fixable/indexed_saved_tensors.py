# outcome: until-gc
"""backward indexes saved_tensors, and clears the attribute when it is done."""
import weakref

import torch


class Square(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        y = x * x
        ctx.save_for_backward(x)
        ctx.y = y  # leak
        return y

    @staticmethod
    def backward(ctx, grad):
        slope = 2 * ctx.y / ctx.saved_tensors[0]
        ctx.y = None
        return grad * slope


def scenario():
    x = torch.full((), 3.0, requires_grad=True)
    Square.apply(x).backward()
    assert x.grad == 6
    y = Square.apply(x)
    return weakref.ref(y)
