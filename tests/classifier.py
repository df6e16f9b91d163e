"""A classifier with its plan inside."""

import torch

import twincv as tc


class Classifier(torch.nn.Module):
    def __init__(self, **changes):
        super().__init__()
        self.plan = tc.Preprocess.torchvision(40, 32, pillow=12, **changes)
        self.first = torch.nn.Conv2d(3, 4, 3)

    def forward(self, photos):
        """The first layer's input, and the scores."""
        tensor, _ = self.plan(photos)
        return tensor, self.first(tensor.float()).mean((2, 3))


def photos_of(count, height, width, device):
    shape, seeded = (count, height, width, 3), torch.manual_seed(height)
    return torch.randint(0, 256, shape, dtype=torch.uint8, generator=seeded).to(device)
