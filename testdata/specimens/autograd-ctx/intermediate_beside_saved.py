# outcome: forever
# expect: warning
"""The input is saved properly, but an intermediate is an attribute and outlives backward."""

import weakref

import torch

HISTORY = []


class Swish(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        gate = torch.sigmoid(x)
        ctx.save_for_backward(x)
        ctx.gate = gate  # leak
        return x * gate

    @staticmethod
    def backward(ctx, grad):
        (x,) = ctx.saved_tensors
        return grad * ctx.gate * (1 + x * (1 - ctx.gate))


def scenario():
    y = Swish.apply(torch.zeros((), requires_grad=True))
    y.backward()
    HISTORY.append(y)  # note ULK009
    return weakref.ref(y.grad_fn.gate)
