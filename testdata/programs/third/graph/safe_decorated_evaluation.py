import torch
from torch import nn

torch.set_num_threads(1)


def batches(count):
    for _ in range(count):
        x = torch.randn(64, 32)
        yield x, (x[:, 0] > 0).long()


def accumulate(model, data):
    total, outputs = 0.0, []
    for x, y in data:
        logits = model(x)
        total += nn.functional.cross_entropy(logits, y)
        outputs.append(logits)
    return total / len(outputs), torch.cat(outputs)


@torch.inference_mode()
def evaluate(model):
    model.eval()
    loss, logits = accumulate(model, batches(200))
    return float(loss), logits.argmax(1).float().mean().item()


if __name__ == "__main__":
    network = nn.Sequential(nn.Linear(32, 64), nn.GELU(), nn.Linear(64, 2))
    print(evaluate(network))
