"""What the contexts and hooks hold is also the program's."""
import torch


class Scale(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x, batch: torch.Tensor):
        ctx.batch = batch
        return x * batch

    @staticmethod
    def backward(ctx, grad):
        return grad * ctx.batch, None


def watch(x):
    hidden = torch.tanh(x)
    hidden.register_hook(lambda grad: grad * hidden)
    return hidden


WEIGHT, BATCH = torch.ones(2, requires_grad=True), torch.ones(2)


def scenario():
    # A table would be a finding of its own, which the graphs would confirm.
    globals()[f"kept_{len(globals())}"] = Scale.apply(WEIGHT, BATCH), watch(WEIGHT)
