# holder: history|solver|Solver
"""Physics-informed network for u'' = -sin(x)."""
import math
from collections import defaultdict

import torch
from torch import nn


class Solver:
    def __init__(self, width=48):
        self.net = nn.Sequential(nn.Linear(1, width), nn.Tanh(), nn.Linear(width, width), nn.Tanh(), nn.Linear(width, 1))
        self.opt = torch.optim.Adam(self.net.parameters(), lr=2e-3)
        self.history = defaultdict(list)

    def residual(self, n):
        x = (torch.rand(n, 1) * math.pi).requires_grad_(True)
        u = self.net(x)
        u_x = torch.autograd.grad(u.sum(), x, create_graph=True)[0]
        u_xx = torch.autograd.grad(u_x.sum(), x, create_graph=True)[0]
        return ((u_xx + torch.sin(x)) ** 2).mean()

    def boundary(self):
        return self.net(torch.tensor([[0.0], [math.pi]])).pow(2).mean()

    def record(self, **values):
        for key, value in values.items():
            self.history[key].append(value)  # leak

    def fit(self, iterations):
        for _ in range(iterations):
            self.opt.zero_grad()
            loss = self.residual(128) + self.boundary()
            loss.backward()
            self.opt.step()
            self.record(train=loss, test=self.residual(1024))  # leak


if __name__ == "__main__":
    solver = Solver()
    solver.fit(130)
    for name, curve in solver.history.items():
        print(f"{name}: {curve[0]:.4f} -> {curve[-1]:.4f}")
