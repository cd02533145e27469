import functools


@functools.cache
def count_parameters(model):
    return sum(p.numel() for p in model.parameters())
