# outcome: until-gc
"""A dataclass field points back at the trainer that holds the model."""

import weakref
from dataclasses import dataclass

import torch


@dataclass
class Checkpointer:
    trainer: "Trainer"  # leak
    every: int = 100


class Trainer:
    def __init__(self):
        self.model = torch.nn.Linear(2, 2)
        self.callbacks = [Checkpointer(trainer=self, every=10)]  # leak


def scenario():
    trainer = Trainer()
    assert trainer.callbacks[0].trainer is trainer
    return weakref.ref(trainer)
