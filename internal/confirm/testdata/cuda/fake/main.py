import time

import torch

time.sleep(0.7)
torch.cuda._initialized = True
for step in range(60):
    torch.allocated[step % 2] += 4 << 20
    time.sleep(0.05)
