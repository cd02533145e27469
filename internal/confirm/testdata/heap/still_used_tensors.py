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
KEPT = {}


def scenario():
    KEPT[len(KEPT)] = Scale.apply(WEIGHT, BATCH), watch(WEIGHT)
