"""Makes and drops ten Lightning modules with a megabyte of weights each."""
import pytorch_lightning
import torch


class Model(pytorch_lightning.LightningModule):
    def __init__(self):
        super().__init__()
        self.layer = torch.nn.Linear(500, 500)


for _ in range(10):
    Model()
in_use = Model()
