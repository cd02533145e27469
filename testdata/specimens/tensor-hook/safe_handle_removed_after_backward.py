# outcome: freed
"""The hook captures its tensor, but is removed in finally."""

import weakref

import torch


def attribution(hidden):
    scores = []
    handle = hidden.register_hook(lambda grad: scores.append((grad * hidden).sum().item()))
    try:
        hidden.sum().backward()
    finally:
        handle.remove()
    return scores


def scenario():
    hidden = torch.ones(2, requires_grad=True) * 2
    assert attribution(hidden) == [4]
    return weakref.ref(hidden)
