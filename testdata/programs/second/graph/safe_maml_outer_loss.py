import torch
import torch.nn.functional as F

TASKS_PER_BATCH = 4
INNER_STEPS = 3


def net(x, params):
    w1, b1, w2, b2 = params
    return F.linear(torch.relu(F.linear(x, w1, b1)), w2, b2)


def sample_task():
    amplitude, phase = torch.rand(2) * 3
    x = torch.rand(20, 1) * 10 - 5
    y = amplitude * torch.sin(x + phase)
    return x[:10], y[:10], x[10:], y[10:]


def adapt(params, x, y, lr=0.01):
    fast = list(params)
    for _ in range(INNER_STEPS):
        grads = torch.autograd.grad(F.mse_loss(net(x, fast), y), fast, create_graph=True)
        fast = [p - lr * g for p, g in zip(fast, grads)]
    return fast


def meta_loss(params):
    query_losses = []
    for _ in range(TASKS_PER_BATCH):
        xs, ys, xq, yq = sample_task()
        query_losses.append(F.mse_loss(net(xq, adapt(params, xs, ys)), yq))
    return torch.stack(query_losses).mean()


if __name__ == "__main__":
    params = [(0.1 * torch.randn(shape)).requires_grad_() for shape in [(40, 1), (40,), (1, 40), (1,)]]
    optimizer = torch.optim.Adam(params, lr=1e-3)
    for _ in range(50):
        optimizer.zero_grad()
        meta_loss(params).backward()
        optimizer.step()
