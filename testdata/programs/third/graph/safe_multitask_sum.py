import torch
from torch import nn

torch.set_num_threads(1)
TASKS = ("price", "demand", "returns")


class Forecaster(nn.Module):
    def __init__(self):
        super().__init__()
        self.trunk = nn.Sequential(nn.Linear(24, 256), nn.ReLU())
        self.heads = nn.ModuleDict({task: nn.Linear(256, 1) for task in TASKS})
        self.last_losses = {}

    def forward(self, rows):
        shared = self.trunk(rows)
        total = 0
        for column, (task, head) in enumerate(self.heads.items()):
            loss = (head(shared).squeeze(1) - rows[:, column]).pow(2).mean()
            self.last_losses[task] = loss
            total += loss
        return total


model = Forecaster()
optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
for step in range(250):
    optimizer.zero_grad()
    model(torch.randn(512, 24)).backward()
    optimizer.step()
print({task: round(loss.item(), 4) for task, loss in model.last_losses.items()})
