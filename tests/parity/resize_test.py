"""Each filter against the library that defines it."""

import cv2
import numpy as np
import pytest
import torch
from PIL import Image
from pillow_test import PREFIX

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


@pytest.mark.promise("OpenCV resize")
@pytest.mark.parametrize("name", ["nearest", "linear", "area", "lanczos4", "cubic"])
def test_opencv(name, real):
    long = np.random.default_rng(0).integers(0, 256, (9, 32768, 3), np.uint8), (29500, 13)
    compare(name, opencv(name), [*seeded([1, 2, 3, 4]), *real, long], allowed=int(name == "cubic"))


@pytest.mark.promise("Pillow resize")
@pytest.mark.parametrize("name", ["nearest", "box", "bilinear", "hamming", "bicubic", "lanczos"])
def test_pillow_on_photos(name, real):
    def theirs(image, size):
        source = Image.fromarray(image if image.shape[2] == 3 else image[..., 0])
        return np.asarray(source.resize(size, Image.Resampling[name.upper()]))

    compare(f"{PREFIX}_{name}", theirs, real)


@pytest.mark.promise("PyTorch resize")
@pytest.mark.parametrize("name", ["bilinear", "bicubic", "lanczos"])
def test_pytorch(name, real):
    def theirs(image, size):
        source = torch.from_numpy(image).permute(2, 0, 1)[None]
        result = torch.nn.functional.interpolate(source, size[::-1], mode=name, antialias=True)
        return result[0].permute(1, 2, 0).numpy()

    compare(f"torch_{name}", theirs, [*seeded([1, 3]), *real])


@pytest.mark.promise("OpenCV resize")
@pytest.mark.parametrize("name", ["nearest", "linear", "area", "lanczos4", "cubic"])
def test_opencv_by_a_scale(name):
    rng = np.random.default_rng(1)
    flag = getattr(cv2, f"INTER_{name.upper()}")
    for trial in range(500):
        image = rng.integers(0, 256, (*rng.integers(8, 90, 2), rng.integers(1, 5)), np.uint8)
        fx, fy = (
            1 / rng.integers(1, 8, 2),
            rng.uniform(0.1, 3, 2),
            (0.5, 0.5),
            rng.choice([0.75, 1.01, 1.5, 2], 2),
        )[trial % 4]
        theirs = cv2.resize(image, None, fx=fx, fy=fy, interpolation=flag)
        ours = tc.resize(image, None, name, scale=(fx, fy))
        assert ours.shape[:2] == theirs.shape[:2]
        difference = np.abs(ours.astype(int) - theirs.reshape(ours.shape))
        assert difference.max() <= int(name == "cubic"), (image.shape, fx, fy)


@pytest.mark.promise("PyTorch resize")
@pytest.mark.parametrize("mode", ["nearest", "nearest-exact"])
@pytest.mark.parametrize("dtype", [torch.uint8, torch.float32])
def test_pytorchs_nearest(mode, dtype):
    """From 2 to 41, the ties of "nearest-exact" fall differently in small and in large outputs."""
    rng = np.random.default_rng(0)
    name = f"torch_{mode.replace('-', '_')}"
    sizes = [((2, 2), (41, 47)), ((2, 2), (41, 87)), ((2, 2), (41, 88)), ((2, 2), (141, 97))]
    sizes += [rng.integers(1, rng.choice([70, 400]), (2, 2)).tolist() for _ in range(1300)]
    for trial, (source, size) in enumerate(sizes):
        batch = torch.from_numpy(rng.integers(0, 256, (1, 1 + trial % 3, *source))).to(dtype)
        theirs = torch.nn.functional.interpolate(batch, tuple(size), mode=mode)
        assert torch.equal(tc.resize(batch, size[::-1], name, layout="nchw"), theirs), (
            source,
            size,
        )
        if trial % 20 == 0:
            for mask in (lambda values: values.long() << 40, lambda values: values > 99):
                assert torch.equal(
                    tc.resize(mask(batch), size[::-1], name, layout="chw"), mask(theirs)
                )


def floats():
    return [(image.astype(np.float32), size) for image, size in seeded([1], 200)]


@pytest.mark.promise("OpenCV resize")
@pytest.mark.parametrize("name", ["nearest", "linear", "area", "lanczos4", "cubic"])
def test_floats_are_close_to_opencvs(name):
    """OpenCV rounds each position to float32, which shows at these widths."""
    compare(name, opencv(name), floats(), allowed=0 if name == "nearest" else 0.1)


@pytest.mark.promise("Pillow resize")
@pytest.mark.parametrize("name", ["nearest", "box", "bicubic"])
def test_floats_are_close_to_pillows(name):
    def theirs(image, size):
        return np.asarray(
            Image.fromarray(image[..., 0]).resize(size, Image.Resampling[name.upper()])
        )

    compare(f"pillow_{name}", theirs, floats(), allowed=1e-3)
