from torch.autograd import Function


class Kernel(Function):
    """The base of this package's operators."""


def stash(ctx, **values):
    for name, value in values.items():
        setattr(ctx, name, value)
