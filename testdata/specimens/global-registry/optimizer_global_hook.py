# outcome: forever
"""A hook for all optimizers is registered, and its handle thrown away."""

import weakref

from torch.optim.optimizer import register_optimizer_step_post_hook


class StepCounter:
    def __init__(self):
        self.steps = 0
        register_optimizer_step_post_hook(self._count)  # leak

    def _count(self, optimizer, args, kwargs):
        self.steps += 1


def scenario():
    return weakref.ref(StepCounter())
