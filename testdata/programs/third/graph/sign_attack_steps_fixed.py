import torch
import torch.nn.functional as F

torch.set_num_threads(1)
RADIUS, STEP, ROUNDS = 0.06, 0.001, 70

classifier = torch.nn.Sequential(
    torch.nn.AvgPool2d(8),
    torch.nn.Flatten(),
    torch.nn.Linear(3 * 12 * 12, 64),
    torch.nn.ReLU(),
    torch.nn.Linear(64, 10),
).eval()


def perturb(images, labels):
    adversarial = images.clone().requires_grad_()
    for _ in range(ROUNDS):
        loss = F.cross_entropy(classifier(adversarial), labels)
        (gradient,) = torch.autograd.grad(loss, adversarial)
        candidate = adversarial + STEP * gradient.sign()
        delta = (candidate - images).clamp(-RADIUS, RADIUS)
        adversarial = (images + delta).clamp(0, 1).detach().requires_grad_()
    return adversarial.detach()


def accuracy(images, labels):
    with torch.no_grad():
        return (classifier(images).argmax(1) == labels).float().mean().item()


photos = torch.rand(8, 3, 96, 96)
targets = classifier(photos).argmax(1)
print("clean", accuracy(photos, targets))
print("perturbed", accuracy(perturb(photos, targets), targets))
