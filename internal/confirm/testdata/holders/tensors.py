import signal

import numpy
import torch
from torch import nn


class Centre(nn.Module):
    def __init__(self):
        super().__init__()
        self.scale = nn.Parameter(torch.ones(256))
        self.register_buffer("average", torch.zeros(256))

    def forward(self, values):
        self.average = 0.9 * self.average + (values * self.scale).mean(0)  # holder: train():centre.average


class Double(torch.autograd.Function):
    @staticmethod
    def forward(ctx, value):
        ctx.save_for_backward(value * 2)
        return value.sum()


def train():
    centre, layer, cell = Centre(), nn.Linear(256, 256), nn.Linear(256, 256)
    outputs, custom, views, rows = [], [], [], []
    total, state = 0.0, torch.zeros(256, 256)
    for step in range(24):
        centre(torch.rand(256, 256))
        outputs.append(layer(torch.rand(256, 256)).mean())  # holder: train():outputs
        loss = layer(torch.rand(256, 256)).sum()
        total += loss  # holder: train():total
        state = cell(state).tanh()  # holder: train():state
        score = state.mean()
        custom.append(Double.apply(torch.rand(256, 256) + centre.scale))  # holder: train():custom
        views.append(torch.rand(256, 256)[0])  # holder: train():views
        rows.append(numpy.ones((256, 128))[0])  # holder: train():rows
        if step % 8 == 7:
            signal.raise_signal(signal.SIGUSR2)


train()
