# outcome: freed
"""The learning-rate lambda captures a number, and not self."""

import weakref

import torch
import torch._dynamo  # The first optimizer would import it, leaving its callers in a cycle.
from torch.optim.lr_scheduler import LambdaLR


class Run:
    def __init__(self, model, warmup):
        self.optimizer = torch.optim.SGD(model.parameters(), lr=1.0)
        self.scheduler = LambdaLR(self.optimizer, lambda step: (step + 1) / warmup)


def scenario():
    run = Run(torch.nn.Linear(1, 1), warmup=4)
    assert run.scheduler.get_last_lr() == [0.25]
    return weakref.ref(run)
