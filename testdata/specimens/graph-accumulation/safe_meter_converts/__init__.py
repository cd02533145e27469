# outcome: freed
"""A meter in another file turns each loss into a float before adding it."""

import weakref

import torch

from .meters import Average

LOSS = Average()


def validate(model: torch.nn.Module, batches):
    for batch in batches:
        loss = model(batch).mean()
        LOSS.update(loss)


def scenario():
    batch = torch.ones(1, 2)
    validate(torch.nn.Linear(2, 1), [batch])
    assert LOSS.count == 1
    return weakref.ref(batch)
