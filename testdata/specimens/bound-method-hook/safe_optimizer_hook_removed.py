# outcome: freed
"""The step hook is removed in close(), and an optimizer does not hold the module."""

import weakref

import torch
import torch._dynamo  # The first optimizer would import it, leaving its callers in a cycle.


class Learner(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.steps = 0
        self.layer = torch.nn.Linear(1, 1)
        self.optimizer = torch.optim.SGD(self.parameters(), lr=0.1)
        self.handle = self.optimizer.register_step_post_hook(self._count)

    def _count(self, optimizer, args, kwargs):
        self.steps += 1

    def close(self):
        self.handle.remove()


def scenario():
    learner = Learner()
    learner.optimizer.step()
    assert learner.steps == 1
    learner.close()
    return weakref.ref(learner)
