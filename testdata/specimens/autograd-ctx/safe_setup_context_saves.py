# outcome: freed
"""setup_context unpacks the inputs, saves the tensors and keeps only the exponent."""

import weakref

import torch


class Power(torch.autograd.Function):
    @staticmethod
    def forward(base, exponent: int):
        return base**exponent

    @staticmethod
    def setup_context(ctx, inputs, output):
        base, exponent = inputs
        ctx.exponent = exponent
        ctx.save_for_backward(base, output)

    @staticmethod
    def backward(ctx, grad):
        base, output = ctx.saved_tensors
        return grad * ctx.exponent * output / base, None


def scenario():
    y = Power.apply(torch.tensor(3.0, requires_grad=True), 2)
    y.backward(retain_graph=True)
    return weakref.ref(y)
