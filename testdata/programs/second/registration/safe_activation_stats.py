from contextlib import ExitStack, contextmanager

import torch
from torch import nn


@contextmanager
def record_activations(model):
    seen = {}
    with ExitStack() as stack:
        for name, module in model.named_modules():
            if isinstance(module, nn.ReLU):

                def hook(_module, _inputs, output, name=name):
                    seen[name] = output

                stack.callback(module.register_forward_hook(hook).remove)
        yield seen


def train(model, steps):
    optimizer = torch.optim.SGD(model.parameters(), lr=0.01)
    for step in range(steps):
        x = torch.randn(64, 128)
        with record_activations(model) as activations:
            out = model(x)
        out.register_hook(lambda grad: grad.clamp(-1, 1))
        sparsity = sum(a.abs().mean() for a in activations.values())
        loss = nn.functional.mse_loss(out, x) + 1e-3 * sparsity
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        if step % 100 == 0:
            print(step, loss.item())


if __name__ == "__main__":
    layers = [nn.Linear(128, 64), nn.ReLU(), nn.Linear(64, 64), nn.ReLU(), nn.Linear(64, 128)]
    autoencoder = nn.Sequential(*layers)
    train(autoencoder, 300)
