"""PyTorch's resizes of floats and without antialiasing, and the plans that are made of them."""

import numpy as np
import pytest
import torch
from processors_test import two_threads  # noqa: F401
from torch.nn.functional import interpolate
from torchvision.models import EfficientNet_B0_Weights, ResNet50_Weights

import twincv as tc

pytestmark = pytest.mark.promise("PyTorch resize")


@pytest.mark.parametrize("mode", ["bilinear", "bicubic"])
@pytest.mark.parametrize(("floats", "antialias"), [(True, True), (True, False), (False, False)])
def test_interpolate(mode, floats, antialias):
    name = f"torch_{'float_' * floats}{mode}{'_no_antialias' * (not antialias)}"
    rng = np.random.default_rng(0)
    for most in [5, 12, 90, 300] * 50 + [1500] * 3:
        # For one column, PyTorch's antialiased floats are wrong, and its bytes may fail.
        (height, rows), (width, columns) = rng.integers([[1, 1], [1, 2]], most).tolist()
        image = rng.integers(0, 256, (3, height, width), np.uint8)
        image = image / np.float32(7) if floats else image
        expected = interpolate(
            torch.from_numpy(image)[None], (rows, columns), mode=mode, antialias=antialias
        )
        assert (
            tc.resize(image, (columns, rows), name, layout="chw").tobytes()
            == expected.numpy().tobytes()
        )


@pytest.mark.parametrize("weights", [ResNet50_Weights.DEFAULT, EfficientNet_B0_Weights.DEFAULT])
def test_the_transforms_of_weights_on_tensors(weights):
    theirs = weights.transforms()
    plan = tc.Preprocess.torchvision(
        theirs.resize_size, theirs.crop_size, interpolation=theirs.interpolation, tensors=True
    )
    rng = np.random.default_rng(1)
    for size in rng.integers(30, 900, (30, 2)):
        image = torch.from_numpy(rng.integers(0, 256, (3, *size), np.uint8))
        assert torch.equal(plan(image, "rgb_planar")[0][0], theirs(image))


@pytest.mark.parametrize(("dtype", "zero_point"), [(torch.int8, -14), (torch.uint8, 114)])
def test_quantization(dtype, zero_point):
    image = np.random.default_rng(2).integers(0, 256, (300, 260, 3), np.uint8)
    for scale in 0.0186584, 1 / 64, 0.007:
        floats = tc.Preprocess.torchvision(pillow=12)(image)[0]
        plan = tc.Preprocess.torchvision(
            pillow=12, dtype=dtype, quantization=tc.Quantization(scale, zero_point)
        )
        limits = torch.iinfo(dtype)
        expected = np.clip(np.rint(floats / np.float32(scale)) + zero_point, limits.min, limits.max)
        assert np.array_equal(plan(image)[0], expected)
