"""Each filter against the library that defines it."""

import cv2
import numpy as np
import pytest
import torch
from PIL import Image

import twincv as tc


@pytest.fixture(scope="module")
def real(photos):
    images = [cv2.imread(str(path)) for path in photos]
    return [(image, size) for image in images for size in ((224, 224), (641, 359))]


def seeded(channel_counts, count=500):
    rng = np.random.default_rng(0)
    for trial in range(count):
        w, h, width, height = map(int, rng.integers(1, 160, 4))
        if trial % 4 == 1:
            w, h = (side * int(rng.integers(1, 4)) for side in (width, height))
        elif trial % 25 == 2:  # Pillow takes the rows of so tall an image first.
            w, h = w % 7 + 1, h + 700
        elif trial % 25 == 3:
            w, h = w * 20, h * 3
        yield rng.integers(0, 256, (h, w, rng.choice(channel_counts)), np.uint8), (width, height)


def compare(interpolation, theirs, cases, allowed=0):
    for image, size in cases:
        ours = tc.resize(image, size, interpolation)
        difference = np.abs(ours.astype(float) - theirs(image, size).reshape(ours.shape))
        assert difference.max() <= allowed, (image.shape, size)


def opencv(name):
    flag = getattr(cv2, f"INTER_{name.upper()}")
    return lambda image, size: cv2.resize(image, size, interpolation=flag)


@pytest.mark.parametrize("name", ["nearest", "linear", "area", "lanczos4", "cubic"])
def test_opencv(name, real):
    compare(name, opencv(name), [*seeded([1, 2, 3, 4]), *real], allowed=int(name == "cubic"))


@pytest.mark.parametrize("name", ["nearest", "box", "bilinear", "hamming", "bicubic", "lanczos"])
def test_pillow(name, real):
    def theirs(image, size):
        source = Image.fromarray(image if image.shape[2] == 3 else image[..., 0])
        return np.asarray(source.resize(size, Image.Resampling[name.upper()]))

    compare(f"pillow_{name}", theirs, [*seeded([1, 3]), *real])


@pytest.mark.parametrize("name", ["bilinear", "bicubic"])
def test_pytorch(name, real):
    def theirs(image, size):
        source = torch.from_numpy(image).permute(2, 0, 1)[None]
        result = torch.nn.functional.interpolate(source, size[::-1], mode=name, antialias=True)
        return result[0].permute(1, 2, 0).numpy()

    compare(f"torch_{name}", theirs, [*seeded([1, 3]), *real])


def floats():
    return [(image.astype(np.float32), size) for image, size in seeded([1], 200)]


@pytest.mark.parametrize("name", ["nearest", "linear", "area", "lanczos4", "cubic"])
def test_floats_are_close_to_opencvs(name):
    """OpenCV rounds each position to float32, which shows at these widths."""
    compare(name, opencv(name), floats(), allowed=0 if name == "nearest" else 0.1)


@pytest.mark.parametrize("name", ["nearest", "box", "bicubic"])
def test_floats_are_close_to_pillows(name):
    def theirs(image, size):
        return np.asarray(
            Image.fromarray(image[..., 0]).resize(size, Image.Resampling[name.upper()])
        )

    compare(f"pillow_{name}", theirs, floats(), allowed=1e-3)
