# holder: test_loss
import argparse

import torch
import torch.nn as nn
import torch.nn.functional as F
from torch.utils.data import DataLoader, TensorDataset

parser = argparse.ArgumentParser(description="Convolutional VAE")
parser.add_argument("--batch-size", type=int, default=16)
parser.add_argument("--epochs", type=int, default=1)
args = parser.parse_args()
device = torch.device("cuda" if torch.cuda.is_available() else "cpu")

train_loader = DataLoader(TensorDataset(torch.rand(128, 1, 28, 28)), batch_size=args.batch_size, shuffle=True)
test_loader = DataLoader(TensorDataset(torch.rand(1600, 1, 28, 28)), batch_size=args.batch_size)


class VAE(nn.Module):
    def __init__(self, latent=8):
        super(VAE, self).__init__()
        self.conv = nn.Conv2d(1, 32, 3, padding=1)
        self.to_stats = nn.Linear(32 * 7 * 7, 2 * latent)
        self.decoder = nn.Sequential(nn.Linear(latent, 256), nn.ReLU(), nn.Linear(256, 784), nn.Sigmoid())

    def forward(self, x):
        h = F.avg_pool2d(F.relu(self.conv(x)), 4).flatten(1)
        mu, logvar = self.to_stats(h).chunk(2, dim=1)
        z = mu + torch.randn_like(mu) * torch.exp(0.5 * logvar)
        return self.decoder(z), mu, logvar


model = VAE().to(device)
optimizer = torch.optim.Adam(model.parameters(), lr=1e-3)


def loss_function(recon, x, mu, logvar):
    bce = F.binary_cross_entropy(recon, x.view(-1, 784), reduction="sum")
    kld = -0.5 * torch.sum(1 + logvar - mu.pow(2) - logvar.exp())
    return bce + kld


def train(epoch):
    model.train()
    for (data,) in train_loader:
        data = data.to(device)
        optimizer.zero_grad()
        recon, mu, logvar = model(data)
        loss = loss_function(recon, data, mu, logvar)
        loss.backward()
        optimizer.step()
    print("Epoch {} last batch {:.2f}".format(epoch, loss.item() / len(data)))


def test(epoch):
    model.eval()
    test_loss = 0
    for (data,) in test_loader:
        data = data.to(device)
        recon, mu, logvar = model(data)
        test_loss += loss_function(recon, data, mu, logvar)  # leak
    print("====> Test set loss: {:.4f}".format(test_loss / len(test_loader.dataset)))


if __name__ == "__main__":
    for epoch in range(1, args.epochs + 1):
        train(epoch)
        test(epoch)
