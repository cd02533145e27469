import torch
from torch import nn

VOCAB, BPTT = 40, 12


class CharModel(nn.Module):
    def __init__(self):
        super().__init__()
        self.embed = nn.Embedding(VOCAB, 16)
        self.cell = nn.LSTMCell(16, 48)
        self.decode = nn.Linear(48, VOCAB)

    def forward(self, token, hidden):
        hidden = self.cell(self.embed(token), hidden)
        return self.decode(hidden[0]), hidden


def repackage(h):
    return h.detach() if isinstance(h, torch.Tensor) else tuple(repackage(v) for v in h)


def train(model, corpus):
    optimizer = torch.optim.Adam(model.parameters())
    criterion = nn.CrossEntropyLoss()
    hidden = (torch.zeros(8, 48), torch.zeros(8, 48))
    loss = 0
    for t in range(len(corpus) - 1):
        logits, hidden = model(corpus[t], hidden)
        loss += criterion(logits, corpus[t + 1])
        if (t + 1) % BPTT == 0:
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            hidden = repackage(hidden)
            loss = 0


if __name__ == "__main__":
    train(CharModel(), torch.randint(VOCAB, (601, 8)))
