# holder: _forward_hooks|captured|grab
import torch
from torch import nn

torch.set_num_threads(1)


class Explainer:
    def __init__(self, model, layer):
        self.model = model
        self.layer = layer

    @torch.no_grad()
    def heatmap(self, image):
        captured = {}

        def grab(module, inputs, output):
            captured.setdefault("features", output)

        self.layer.register_forward_hook(grab)  # leak
        label = self.model(image).argmax().item()
        weights = self.model[-1].weight[label]
        return torch.einsum("c,chw->hw", weights, captured["features"][0])


def main():
    model = nn.Sequential(
        nn.Conv2d(3, 24, 3, padding=1), nn.ReLU(),
        nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(24, 5),
    ).eval()
    explainer = Explainer(model, model[1])
    centred = 0
    for _ in range(150):
        heat = explainer.heatmap(torch.rand(1, 3, 112, 112))
        centred += int(heat[28:84, 28:84].mean() > heat.mean())
    print("centred on", centred)


if __name__ == "__main__":
    main()
