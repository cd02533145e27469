# outcome: freed
"""Module.apply calls the bound method on each child and keeps nothing."""

import weakref

from torch import nn


class Classifier(nn.Module):
    def __init__(self):
        super().__init__()
        self.start = 0.5
        self.head = nn.Linear(2, 1)
        self.apply(self._init_weights)

    def _init_weights(self, module):
        if isinstance(module, nn.Linear):
            nn.init.constant_(module.bias, self.start)


def scenario():
    classifier = Classifier()
    assert classifier.head.bias.item() == 0.5
    return weakref.ref(classifier)
