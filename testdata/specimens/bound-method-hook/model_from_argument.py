# outcome: until-gc
import weakref
from torch import nn
class Extractor:
    def __init__(self, model, layers):
        self.model = model
        for name in layers:
            dict(model.named_modules())[name].register_forward_hook(self.save)  # leak
    def save(self, module, args, out):
        self.features = out.detach()


def scenario():
    obj = Extractor(nn.Sequential(nn.Linear(2, 2)), ["0"])
    return weakref.ref(obj)
