import numpy as np
import pandas as pd
import torch
from torch import nn

MAX_LEN = 128


class SentimentClassifier(nn.Module):
    def __init__(self, vocab=2000, dim=64, n_classes=3):
        super().__init__()
        self.embedding = nn.Embedding(vocab, dim)
        self.ff = nn.Sequential(nn.LayerNorm(dim), nn.Linear(dim, 2 * dim), nn.GELU(), nn.Linear(2 * dim, dim))
        self.classifier = nn.Linear(dim, n_classes)

    def forward(self, input_ids, attention_mask):
        hidden = self.ff(self.embedding(input_ids)) * attention_mask.unsqueeze(-1)
        return {"logits": self.classifier(hidden.mean(1))}


def tokenize(texts):
    ids = np.zeros((len(texts), MAX_LEN), dtype=np.int64)
    for row, text in enumerate(texts):
        tokens = [sum(map(ord, word)) % 1999 + 1 for word in text.split()][:MAX_LEN]
        ids[row, : len(tokens)] = tokens
    return {"input_ids": torch.tensor(ids), "attention_mask": torch.tensor(ids > 0)}


def get_predictions(model, df, batch_size=16):
    model = model.eval()
    all_logits = torch.empty(0, 3)
    for start in range(0, len(df), batch_size):
        batch = tokenize(df.text.iloc[start : start + batch_size].tolist())
        with torch.no_grad():
            outputs = model(**batch)
        all_logits = torch.cat((all_logits, outputs["logits"].cpu()), dim=0)
    return all_logits.argmax(dim=1).numpy()


if __name__ == "__main__":
    reviews = pd.DataFrame({"text": [f"order {i} arrived late but works fine" for i in range(900)]})
    reviews["label"] = get_predictions(SentimentClassifier(), reviews)
    print(reviews.label.value_counts())
