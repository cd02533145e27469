import torch
import torch.nn as nn
import torch.nn.functional as F


class AverageMeter(object):
    """Computes and stores the average and current value"""

    def __init__(self):
        self.reset()

    def reset(self):
        self.val = self.avg = self.sum = self.count = 0

    def update(self, val, n=1):
        self.val = val
        self.sum += val * n
        self.count += n
        self.avg = self.sum / self.count


def make_net(width):
    return nn.Sequential(nn.Conv2d(3, width, 3), nn.ReLU(), nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(width, 10))


def train_distill(loader, student, teacher, optimizer, T=4.0):
    student.train()
    teacher.eval()
    meters = {name: AverageMeter() for name in ("loss", "teacher_ce")}

    for idx, (images, target) in enumerate(loader):
        logit_s = student(images)
        logit_t = teacher(images)
        soft = F.softmax(logit_t.detach() / T, dim=1)
        loss = F.cross_entropy(logit_s, target) + F.kl_div(F.log_softmax(logit_s / T, 1), soft, reduction="batchmean")

        optimizer.zero_grad()
        loss.backward()
        optimizer.step()

        meters["loss"].update(loss.item(), images.size(0))
        meters["teacher_ce"].update(F.cross_entropy(logit_t, target).item(), images.size(0))
        if idx % 30 == 0:
            print(" ".join("%s %.3f" % (k, m.avg) for k, m in meters.items()))


if __name__ == "__main__":
    student, teacher = make_net(4), make_net(32)
    loader = ((torch.randn(16, 3, 32, 32), torch.randint(10, (16,))) for _ in range(100))
    train_distill(loader, student, teacher, torch.optim.SGD(student.parameters(), lr=0.05))
