import torch
from torch import nn

torch.set_num_threads(1)


class WeightAverage:
    def __init__(self, model, decay=0.99):
        self.decay = torch.tensor(decay)
        self.shadow = {n: p.detach().clone() for n, p in model.named_parameters()}

    @torch.no_grad()
    def update(self, model):
        for name, param in model.named_parameters():
            average = self.shadow[name]
            blended = average + (1 - self.decay) * (param - average)
            self.shadow[name] = blended.clamp(-3.0, 3.0)

    def copy_to(self, model):
        model.load_state_dict(self.shadow)


def build():
    return nn.Sequential(nn.Linear(256, 512), nn.Tanh(), nn.Linear(512, 128))


student, teacher = build(), build()
ema = WeightAverage(student)
optimizer = torch.optim.SGD(student.parameters(), lr=0.05)

for step in range(140):
    features = torch.randn(16, 256)
    loss = nn.functional.mse_loss(student(features), features[:, :128])
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    ema.update(student)

ema.copy_to(teacher)
print("last loss", round(loss.item(), 4))
