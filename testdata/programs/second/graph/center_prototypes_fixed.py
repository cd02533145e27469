import torch
import torch.nn as nn
import torch.nn.functional as F

NUM_CLASSES = 4
FEAT_DIM = 16


class PrototypeLoss(nn.Module):
    """Pulls features towards a moving average of their class."""

    def __init__(self, num_classes, dim, momentum=0.9):
        super().__init__()
        self.momentum = momentum
        self.register_buffer("centers", torch.zeros(num_classes, dim))

    def forward(self, feats, labels):
        return F.mse_loss(feats, self.centers[labels].detach())

    @torch.no_grad()
    def update(self, feats, labels):
        onehot = F.one_hot(labels, self.centers.size(0)).float()
        means = onehot.t() @ feats / onehot.sum(0).clamp(min=1).unsqueeze(1)
        self.centers = self.momentum * self.centers + (1 - self.momentum) * means


def sample_batch(n=128):
    labels = torch.randint(NUM_CLASSES, (n,))
    return torch.randn(n, 3072) + labels[:, None], labels


def main():
    encoder = nn.Sequential(nn.Linear(3072, 32), nn.ReLU(), nn.Linear(32, FEAT_DIM))
    head = nn.Linear(FEAT_DIM, NUM_CLASSES)
    criterion = PrototypeLoss(NUM_CLASSES, FEAT_DIM)
    opt = torch.optim.SGD([*encoder.parameters(), *head.parameters()], lr=1e-3)

    for it in range(120):
        x, y = sample_batch()
        feats = encoder(x)
        loss = F.cross_entropy(head(feats), y) + 0.1 * criterion(feats, y)
        opt.zero_grad()
        loss.backward()
        opt.step()

        # the prototypes follow the updated encoder
        criterion.update(encoder(x), y)
        if it % 40 == 0:
            print(f"iter {it}: {loss.item():.3f}")


if __name__ == "__main__":
    main()
