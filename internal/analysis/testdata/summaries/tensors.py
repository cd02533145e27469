import torch


class Exp(torch.autograd.Function):
    @staticmethod
    def forward(ctx, x):
        ctx.result = result = x.exp()
        return result


def derived(layer: torch.nn.Linear, x):
    return layer(x).sum()


def without_a_graph(layer: torch.nn.Linear, x):
    with torch.no_grad():
        return layer(x)


def added(meter, loss):
    meter.total += loss
