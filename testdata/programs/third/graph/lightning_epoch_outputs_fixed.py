import pytorch_lightning as pl
import torch
import torch.nn.functional as F
from torch.utils.data import DataLoader, TensorDataset

torch.set_num_threads(1)


class Denoiser(pl.LightningModule):
    def __init__(self):
        super().__init__()
        self.encoder = torch.nn.Conv2d(3, 4, 1)
        self.decoder = torch.nn.Conv2d(4, 3, 1)
        self.step_outputs = []

    def training_step(self, batch, batch_idx):
        (clean,) = batch
        restored = self.decoder(self.encoder(clean + 0.1 * torch.randn_like(clean)).relu())
        loss = F.l1_loss(restored, clean)
        psnr = -10 * torch.log10(F.mse_loss(restored.clamp(0, 1), clean))
        self.step_outputs.append({"loss": loss.detach(), "psnr": psnr.detach()})
        return loss

    def on_train_epoch_end(self):
        psnr = torch.stack([out["psnr"] for out in self.step_outputs]).mean()
        print(f"epoch {self.current_epoch}: psnr {psnr.item():.2f}")
        self.step_outputs.clear()

    def configure_optimizers(self):
        return torch.optim.Adam(self.parameters(), lr=1e-2)


if __name__ == "__main__":
    photos = TensorDataset(torch.rand(1, 3, 128, 128).expand(280, -1, -1, -1))
    trainer = pl.Trainer(
        max_epochs=1, accelerator="cpu", logger=False, enable_checkpointing=False,
        enable_progress_bar=False, enable_model_summary=False,
    )
    trainer.fit(Denoiser(), DataLoader(photos, batch_size=4))
