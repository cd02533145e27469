# outcome: forever
# expect: note
import torch
import weakref
from torch import nn
class Trainer:
    def __init__(self, model):
        self.model = model
        self.opt = torch.optim.SGD(model.parameters(), lr=0.1)
        self.losses = []
    def step(self, x):
        loss = self.model(x).sum()
        self.opt.zero_grad()
        loss.backward()
        self.opt.step()
        self.losses.append(loss)  # leak
        return weakref.ref(loss)
TRAINER = Trainer(nn.Linear(2, 1))


def scenario():
    return TRAINER.step(torch.ones(2))
