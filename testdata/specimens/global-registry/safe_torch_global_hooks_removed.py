# outcome: freed
"""Hooks for all modules and all optimizers last for one with block."""

import weakref

from torch.nn.modules.module import register_module_forward_hook
from torch.optim.optimizer import register_optimizer_step_post_hook


class Watch:
    def __enter__(self):
        self.calls = 0
        self._modules = register_module_forward_hook(self._count)
        self._steps = register_optimizer_step_post_hook(self._count)
        return self

    def __exit__(self, *exc_info):
        self._modules.remove()
        self._steps.remove()

    def _count(self, *args):
        self.calls += 1


def scenario():
    with Watch() as watch:
        assert watch.calls == 0
    return weakref.ref(watch)
