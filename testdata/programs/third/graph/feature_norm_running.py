# holder: running_var|running_mean|FeatureNorm
import torch
import torch.nn.functional as F
from torch import nn

torch.set_num_threads(1)


class FeatureNorm(nn.Module):
    def __init__(self, width, momentum=0.05):
        super().__init__()
        self.momentum = momentum
        self.register_buffer("running_var", torch.ones(width))

    def forward(self, x):
        if self.training:
            variance = x.var(dim=0)
            self.running_var = torch.lerp(self.running_var, variance, self.momentum)  # leak
        return x / (self.running_var.detach() + 1e-5).sqrt()


class ChurnModel(nn.Module):
    def __init__(self):
        super().__init__()
        self.expand = nn.Linear(20, 384)
        self.norm = FeatureNorm(384)
        self.head = nn.Linear(384, 2)

    def forward(self, rows):
        return self.head(F.relu(self.norm(self.expand(rows))))


def train(model, steps):
    optimizer = torch.optim.SGD(model.parameters(), lr=0.02)
    for _ in range(steps):
        rows = torch.randn(1024, 20)
        loss = F.cross_entropy(model(rows), (rows[:, 0] > rows[:, 1]).long())
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
    return loss.item()


if __name__ == "__main__":
    print(train(ChurnModel(), 120))
