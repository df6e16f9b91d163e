"""Normalised maps against torch's grid_sample."""

import numpy as np
import pytest
import torch

import twincv as tc

pytestmark = pytest.mark.promise("PyTorch grid sampling")

FILTERS = {"nearest": "nearest", "linear": "bilinear", "cubic": "bicubic"}


@pytest.mark.parametrize("align_corners", [False, True])
@pytest.mark.parametrize("border", ["constant", "replicate", "reflect"])
@pytest.mark.parametrize("interpolation", FILTERS)
def test_grid_sample(interpolation, border, align_corners):
    torch.manual_seed(0)
    images, grids = torch.rand(2, 3, 37, 53), torch.rand(2, 40, 30, 2) * 2.6 - 1.3
    padding = {"constant": "zeros", "replicate": "border", "reflect": "reflection"}[border]
    theirs = torch.nn.functional.grid_sample(
        images, grids, FILTERS[interpolation], padding, align_corners
    )
    if border == "reflect" and align_corners:
        border = "reflect101"
    options = {"map_kind": "absolute_normalized", "align_corners": align_corners, "layout": "chw"}
    ours = tc.remap(images, grids, interpolation, border, **options)
    assert np.abs((ours - theirs).numpy()).max() < 2e-5
