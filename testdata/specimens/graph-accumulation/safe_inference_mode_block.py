# outcome: freed
"""Outputs are collected inside a with block that records no graph."""

import weakref

import torch


class Embedder:
    def __init__(self):
        self.model = torch.nn.Linear(2, 2)
        self.vectors = []

    def add(self, batches):
        with torch.inference_mode():
            for batch in batches:
                self.vectors.append(self.model(batch).cpu())


EMBEDDER = Embedder()


def scenario():
    batch = torch.ones(1, 2)
    EMBEDDER.add([batch])
    return weakref.ref(batch)
