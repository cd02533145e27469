# outcome: until-gc
"""A trainer counts steps with a hook on its own optimizer."""

import weakref

import torch
import torch._dynamo  # The first optimizer would import it, leaving its callers in a cycle.


class Trainer:
    def __init__(self, model):
        self.steps = 0
        self.optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
        self.optimizer.register_step_post_hook(self._count)  # leak

    def _count(self, optimizer, args, kwargs):
        self.steps += 1


def scenario():
    trainer = Trainer(torch.nn.Linear(1, 1))
    trainer.optimizer.step()
    assert trainer.steps == 1
    return weakref.ref(trainer)
