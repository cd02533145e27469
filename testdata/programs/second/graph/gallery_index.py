# holder: index|vectors|GalleryIndex
"""Embed a product catalogue and look up the nearest items."""
import torch
import torch.nn.functional as F
from torch import nn


def build_backbone(dim=32):
    net = nn.Sequential(
        nn.Conv2d(3, 24, 3, padding=1),
        nn.BatchNorm2d(24),
        nn.ReLU(inplace=True),
        nn.AdaptiveAvgPool2d(2),
        nn.Flatten(),
        nn.Linear(96, dim),
    )
    return net.eval()


def load_image(sku: int) -> torch.Tensor:
    return torch.rand(3, 64, 64, generator=torch.Generator().manual_seed(sku))


class GalleryIndex:
    def __init__(self, backbone: nn.Module):
        self.backbone = backbone
        self.vectors: dict[int, torch.Tensor] = {}

    def embed(self, image):
        features = self.backbone(image.unsqueeze(0))
        return F.normalize(features, dim=1).squeeze(0).cpu()

    def add(self, sku, image):
        self.vectors[sku] = self.embed(image)  # leak

    def search(self, image, k=5):
        skus = list(self.vectors)
        scores = torch.stack([self.vectors[s] for s in skus]) @ self.embed(image)
        return [skus[i] for i in scores.topk(k).indices.tolist()]


def main():
    index = GalleryIndex(build_backbone())
    for sku in range(250):
        index.add(sku, load_image(sku))
    print(index.search(load_image(17)))


if __name__ == "__main__":
    main()
