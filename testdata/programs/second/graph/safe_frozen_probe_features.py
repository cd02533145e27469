import torch
from torch import nn


def load_encoder():
    encoder = nn.Sequential(nn.Conv2d(3, 16, 3), nn.ReLU(), nn.AdaptiveAvgPool2d(1), nn.Flatten())
    for p in encoder.parameters():
        p.requires_grad = False
    return encoder.eval()


def extract(encoder, loader):
    features, labels = [], []
    for images, target in loader:
        features.append(encoder(images))
        labels.append(target)
    return torch.cat(features), torch.cat(labels)


def fit_probe(features, labels, epochs=20):
    probe = nn.Linear(features.size(1), 3)
    optimizer = torch.optim.SGD(probe.parameters(), lr=0.1)
    accuracy = []
    for _ in range(epochs):
        correct = 0
        for x, y in zip(features.split(64), labels.split(64)):
            out = probe(x)
            optimizer.zero_grad()
            nn.functional.cross_entropy(out, y).backward()
            optimizer.step()
            _, predicted = torch.max(out, 1)
            correct += (predicted == y).sum()
        accuracy.append(correct / len(labels))
    return accuracy


if __name__ == "__main__":
    loader = ((torch.rand(16, 3, 32, 32), torch.randint(3, (16,))) for _ in range(60))
    features, labels = extract(load_encoder(), loader)
    print(fit_probe(features, labels)[-1])
