from .base import Kernel, stash


class Reciprocal(Kernel):
    @staticmethod
    def forward(ctx, x):
        inverse = 1 / x
        stash(ctx, inverse=inverse)  # leak
        return inverse

    @staticmethod
    def backward(ctx, grad):
        return -grad * ctx.inverse**2
