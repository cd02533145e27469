# %% [markdown]
# # Logistic regression from scratch

# %%
import torch

torch.manual_seed(0)
n_features = 1000
true_w = torch.randn(n_features, 1)


def get_batch(size=256):
    x = torch.randn(size, n_features)
    return x, (x @ true_w > 0).float()


def predict(x, w, b):
    return torch.sigmoid(x @ w + b)


def bce(p, y):
    p = p.clamp(1e-6, 1 - 1e-6)
    return -(y * p.log() + (1 - y) * (1 - p).log()).mean()


# %%
w = torch.zeros(n_features, 1, requires_grad=True)
b = torch.zeros(1, requires_grad=True)
lr = 0.5

for step in range(180):
    x, y = get_batch()
    loss = bce(predict(x, w, b), y)
    dw, db = torch.autograd.grad(loss, (w, b))
    w = (w - lr * dw).detach().requires_grad_()
    b = (b - lr * db).detach().requires_grad_()
    if step % 60 == 0:
        print(step, loss.item())

# %%
x, y = get_batch()
accuracy = ((predict(x, w, b) > 0.5) == y.bool()).float().mean()
print("accuracy", accuracy.item())
