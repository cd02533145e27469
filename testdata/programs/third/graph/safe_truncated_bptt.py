import torch
from torch import nn

torch.set_num_threads(1)
WINDOW = 12

cell = nn.GRUCell(8, 48)
head = nn.Linear(48, 8)
optimizer = torch.optim.SGD([*cell.parameters(), *head.parameters()], lr=0.05)


def signal(steps):
    phase = torch.rand(128, 8) * 6
    for t in range(steps):
        yield torch.sin(phase + 0.2 * t), torch.sin(phase + 0.2 * (t + 1))


hidden = torch.zeros(128, 48)
window_losses, curve = [], []
for current, following in signal(600):
    hidden = cell(current, hidden)
    window_losses.append(nn.functional.mse_loss(head(hidden), following))
    if len(window_losses) == WINDOW:
        loss = torch.stack(window_losses).mean()
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        curve.append(loss.item())
        window_losses.clear()
        hidden = hidden.detach()

print(f"{curve[0]:.4f} -> {curve[-1]:.4f}")
