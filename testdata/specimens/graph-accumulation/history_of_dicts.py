# outcome: forever
"""Each step's loss goes into the trainer's history inside a dict."""

import weakref

import torch
import torch.nn.functional as F


class Evaluator:
    def __init__(self):
        self.model = torch.nn.Linear(2, 1)
        self.history = []

    def evaluate(self, batches):
        self.model.eval()
        for step, (inputs, targets) in enumerate(batches):
            loss = F.mse_loss(self.model(inputs), targets)
            self.history.append({"step": step, "loss": loss})  # leak


EVALUATOR = Evaluator()


def scenario():
    inputs = torch.ones(1, 2)
    EVALUATOR.evaluate([(inputs, torch.ones(1, 1))])
    return weakref.ref(inputs)
