import torch
from torch import nn

torch.set_num_threads(1)


class Prototypes:
    def __init__(self, classes, width):
        self.centres = [torch.zeros(width) for _ in range(classes)]
        self.spread = []

    def observe(self, label, features):
        self.centres[label] = 0.9 * self.centres[label] + 0.1 * features.mean(0)
        self.spread.append(features.std())


def load_backbone():
    net = nn.Sequential(nn.Conv2d(3, 16, 3), nn.ReLU(), nn.AdaptiveAvgPool2d(1), nn.Flatten())
    for parameter in net.parameters():
        parameter.requires_grad = False
    return net.eval()


def main():
    backbone = load_backbone()
    prototypes = Prototypes(5, 16)
    for step in range(200):
        label = step % 5
        prototypes.observe(label, backbone(torch.rand(4, 3, 64, 64) + label))
    print([round(c.norm().item(), 2) for c in prototypes.centres], max(prototypes.spread))


main()
