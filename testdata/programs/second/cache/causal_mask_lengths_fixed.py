"""Perplexity of a small language model on documents of any length."""
import math
import random

import torch
from torch import nn


class CausalAttention(nn.Module):
    def __init__(self, dim):
        super().__init__()
        self.qkv = nn.Linear(dim, 3 * dim)
        self._mask = torch.empty(0, 0)

    def mask_for(self, length, device):
        if self._mask.size(0) < length or self._mask.device != device:
            self._mask = torch.full((length, length), -math.inf, device=device).triu(1)
        return self._mask[:length, :length]

    def forward(self, x):
        q, k, v = self.qkv(x).chunk(3, dim=-1)
        scores = q @ k.transpose(-1, -2) / math.sqrt(q.size(-1))
        return (scores + self.mask_for(x.size(-2), x.device)).softmax(-1) @ v


@torch.no_grad()
def perplexity(model, documents):
    nll, tokens = 0.0, 0
    for doc in documents:
        logits = model(doc[:-1])
        nll += nn.functional.cross_entropy(logits, doc[1:], reduction="sum").item()
        tokens += len(doc) - 1
    return math.exp(nll / tokens)


if __name__ == "__main__":
    random.seed(0)
    model = nn.Sequential(nn.Embedding(64, 16), CausalAttention(16), nn.Linear(16, 64)).eval()
    documents = (torch.randint(64, (random.randint(300, 800),)) for _ in range(160))
    print(f"perplexity {perplexity(model, documents):.1f}")
