import pytorch_lightning as pl
import torch
import torch.nn.functional as F
from torch import nn
from torch.utils.data import DataLoader, Dataset


class Tiles(Dataset):
    def __len__(self):
        return 280

    def __getitem__(self, idx):
        image = torch.rand(1, 224, 224)
        return image, (image > 0.5).float()


def soft_dice(logits, mask, eps=1.0):
    probs = logits.sigmoid()
    return (2 * (probs * mask).sum() + eps) / (probs.sum() + mask.sum() + eps)


class Segmenter(pl.LightningModule):
    def __init__(self, lr=1e-3):
        super().__init__()
        self.save_hyperparameters()
        self.net = nn.Sequential(nn.Conv2d(1, 2, 3, padding=1), nn.ReLU(), nn.Conv2d(2, 1, 1))
        self.step_scores = []

    def forward(self, x):
        return self.net(x)

    def training_step(self, batch, batch_idx):
        image, mask = batch
        logits = self(image)
        loss = F.binary_cross_entropy_with_logits(logits, mask)
        self.log("train_loss", loss)
        self.step_scores.append(soft_dice(logits.detach(), mask).item())
        return loss

    def on_train_epoch_end(self):
        self.log("train_dice", sum(self.step_scores) / len(self.step_scores))
        self.step_scores.clear()

    def configure_optimizers(self):
        return torch.optim.Adam(self.parameters(), lr=self.hparams.lr)


if __name__ == "__main__":
    trainer = pl.Trainer(
        max_epochs=1, logger=False, enable_checkpointing=False, enable_progress_bar=False, enable_model_summary=False
    )
    trainer.fit(Segmenter(), DataLoader(Tiles(), batch_size=4))
