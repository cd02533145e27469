# outcome: forever
# expect: warning
"""A running total of losses keeps each step's graph nodes even after backward."""
import weakref

import torch

TOTALS = []


class Marker:
    pass


def train(step, batches):
    total = 0
    for batch in batches:
        loss = step(batch)
        loss.backward()
        total += loss  # leak
    return total


def scenario():
    weight, marker = torch.ones(1, requires_grad=True), Marker()

    def step(batch):
        loss = (weight * batch).sum()
        loss.grad_fn.metadata["marker"] = marker
        return loss

    TOTALS.append(train(step, [1.0, 2.0]))  # note ULK009
    return weakref.ref(marker)
