# outcome: forever
# expect: miss -- graphs that pile up are not looked for at module level
import torch
import weakref
from torch import nn
model = nn.Linear(2, 1)
criterion = nn.MSELoss()
history = {"val": []}
refs = []
for step in range(3):
    x = torch.ones(1, 2)
    refs.append(weakref.ref(x))
    loss = criterion(model(x), torch.zeros(1, 1))
    history["val"].append(loss)  # leak


def scenario():
    return refs[0]
