from collections import defaultdict

import torch

torch.set_num_threads(1)
torch.manual_seed(3)

net = torch.nn.Sequential(
    torch.nn.Linear(1, 48), torch.nn.Tanh(),
    torch.nn.Linear(48, 48), torch.nn.Tanh(),
    torch.nn.Linear(48, 1),
)
opt = torch.optim.Adam(net.parameters(), lr=2e-3)


def residual(points):
    t = torch.rand(points, 1, requires_grad=True)
    u = net(t)
    (du,) = torch.autograd.grad(u.sum(), t, create_graph=True)
    return (du + 2.0 * u).pow(2).mean()


def fit(iterations):
    history = defaultdict(list)
    for _ in range(iterations):
        opt.zero_grad()
        loss = residual(128) + (net(torch.zeros(1, 1)) - 1).pow(2).sum()
        loss.backward()
        opt.step()
        held_out = residual(2000)
        history["train"].append(loss.item())
        history["held_out"].append(held_out.item())
    return history


curves = fit(90)
for label, values in curves.items():
    print(f"{label}: {values[0]:.4f} -> {values[-1]:.4f}")
