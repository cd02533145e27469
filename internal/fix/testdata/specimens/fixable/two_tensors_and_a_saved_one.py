# outcome: until-gc
"""Both attributes must join the call that is there, in the right order."""
import weakref

import torch


class Gated(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        ctx.save_for_backward(x)
        ctx.gate = torch.sigmoid(x)  # leak
        out = x * ctx.gate
        ctx.out = out  # leak
        return out

    @staticmethod
    def backward(ctx, grad):
        (x,) = ctx.saved_tensors
        assert torch.equal(x * ctx.gate, ctx.out)
        return grad * (ctx.gate + ctx.out * (1 - ctx.gate))


def scenario():
    x = torch.tensor([0.3], dtype=torch.double, requires_grad=True)
    assert torch.autograd.gradcheck(Gated.apply, x)
    return weakref.ref(Gated.apply(x))
