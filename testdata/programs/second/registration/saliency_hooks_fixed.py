import torch
import torch.nn as nn


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.features = nn.Sequential(nn.Conv2d(3, 16, 3, padding=1), nn.ReLU())
        self.head = nn.Linear(16, 5)

    def forward(self, x):
        return self.head(self.features(x).mean((2, 3)))


class Explainer:
    """Class activation map for one image."""

    def __init__(self, model, layer):
        self.model = model
        self.activation = None
        self.handle = layer.register_forward_hook(self._save)

    def _save(self, module, inputs, output):
        self.activation = output.detach().clone()

    def __call__(self, image):
        with torch.no_grad():
            label = self.model(image[None]).argmax().item()
            cam = torch.einsum("c,chw->hw", self.model.head.weight[label], self.activation[0])
        return label, cam


def explain(model, image):
    explainer = Explainer(model, model.features)
    label, cam = explainer(image)
    explainer.handle.remove()
    return label, divmod(cam.argmax().item(), cam.size(1))


if __name__ == "__main__":
    model = Net().eval()
    for i in range(70):
        print(i, *explain(model, torch.rand(3, 176, 176)))
