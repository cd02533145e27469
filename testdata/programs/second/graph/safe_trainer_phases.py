import torch
from torch import nn


class Trainer:
    def __init__(self, model):
        self.model = model
        self.criterion = nn.MSELoss()
        self.optimizer = torch.optim.AdamW(model.parameters())
        self.best = float("inf")

    def step(self, x, y):
        return self.criterion(self.model(x), y)

    def _mean_loss(self, loader):
        total = 0
        for x, y in loader:
            total += self.step(x, y)
        return total / len(loader)

    def evaluate(self, loader):
        self.model.eval()
        with torch.no_grad():
            return self._mean_loss(loader)

    def fit(self, train, valid, epochs):
        curve = []
        for _ in range(epochs):
            self.model.train()
            for x, y in train:
                self.optimizer.zero_grad()
                self.step(x, y).backward()
                self.optimizer.step()
            curve.append(self.evaluate(valid))
            self.best = min(self.best, curve[-1])
        return curve


if __name__ == "__main__":
    data = [(torch.randn(32, 64), torch.randn(32, 1)) for _ in range(40)]
    trainer = Trainer(nn.Sequential(nn.Linear(64, 64), nn.ReLU(), nn.Linear(64, 1)))
    print(trainer.fit(data[:30], data[30:], epochs=5))
