import torch
from torch import nn
from torch.utils.data import DataLoader, Dataset

torch.set_num_threads(1)


class BirdCalls(Dataset):
    def __len__(self):
        return 480

    def __getitem__(self, i):
        return torch.randn(40, 400), i % 6


class Tagger(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv = nn.Conv1d(40, 96, 1)
        self.out = nn.Linear(96, 6)

    def forward(self, mel):
        return self.out(nn.functional.silu(self.conv(mel)).amax(dim=-1))


def predict(model, loader):
    model.eval()
    scores, truth = torch.empty(0, 6), []
    for mel, species in loader:
        probs = model(mel).softmax(dim=-1)
        scores = torch.cat([scores, probs.detach().cpu()])
        truth.extend(species.tolist())
    return scores, torch.tensor(truth)


def main():
    predictions, truth = predict(Tagger(), DataLoader(BirdCalls(), batch_size=6))
    print("accuracy", (predictions.argmax(1) == truth).float().mean().item())


if __name__ == "__main__":
    main()
