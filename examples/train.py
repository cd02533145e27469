"""A validation loop that keeps every batch's graph. Run it, with PyTorch, to see that."""

import weakref

import torch
from torch import nn

model = nn.Sequential(nn.Linear(64, 64), nn.ReLU(), nn.Linear(64, 1))
optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
loader = ((torch.randn(32, 64), torch.randn(32, 1)) for _ in range(200))

for _ in range(10):
    optimizer.zero_grad()
    nn.functional.mse_loss(model(torch.randn(32, 64)), torch.randn(32, 1)).backward()
    optimizer.step()

alive: weakref.WeakSet[torch.Tensor] = weakref.WeakSet()
total = 0.0
for inputs, targets in loader:
    loss = nn.functional.mse_loss(model(inputs), targets)
    total += loss
    alive.add(inputs)

print("batches still in memory:", len(alive))
