import torch
from torch import nn

torch.set_num_threads(1)


class DiceMeter:
    def __init__(self):
        self.total = 0.0
        self.seen = 0

    def update(self, value, n):
        self.total += value * n
        self.seen += n

    @property
    def mean(self):
        return float(self.total) / max(self.seen, 1)


def soft_dice(probs, masks):
    overlap = (probs * masks).sum(dim=(1, 2, 3))
    area = probs.sum(dim=(1, 2, 3)) + masks.sum(dim=(1, 2, 3))
    return (2 * overlap / (area + 1e-6)).mean()


def scans(count):
    for _ in range(count):
        images = torch.randn(4, 1, 96, 96)
        yield images, (images > 0.4).float()


def validate(net, batches):
    net.eval()
    meter = DiceMeter()
    for images, masks in batches:
        with torch.no_grad():
            probs = net(images).sigmoid()
        meter.update(soft_dice(probs, masks), len(images))
    return meter.mean


if __name__ == "__main__":
    net = nn.Sequential(
        nn.Conv2d(1, 8, 3, padding=1), nn.ReLU(),
        nn.Conv2d(8, 8, 3, padding=1), nn.ReLU(),
        nn.Conv2d(8, 1, 1),
    )
    print(f"dice {validate(net, scans(70)):.3f}")
