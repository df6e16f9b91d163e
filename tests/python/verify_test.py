"""verify and identify."""

import cv2
import numpy as np
import pytest
from PIL import Image

import twincv as tc

IMAGE = np.random.default_rng(0).integers(0, 256, (91, 123, 3), np.uint8)


def test_verify(verified):
    report = verified
    assert report and report.passed and not report.differences, str(report)
    assert report.backends[0] == "reference" and report.command == "twincv verify --seed 7"
    assert ("cuda:0" in report.backends) == ("cuda" in tc.backends()) == (not report.why_no_cuda)
    assert len(set(report.hashes.values())) == len(report.hashes) == 41
    assert all(f"{name} " in str(report) for name in report.hashes)
    for bad in ({"seed": -1}, {"seed": 2**32}, {"seconds": -1}, {"seconds": float("nan")}):
        with pytest.raises(ValueError, match=f"{next(iter(bad))} is"):
            tc.verify(**bad)


@pytest.mark.parametrize("name", ["nearest", "linear", "cubic", "area", "lanczos4"])
def test_identify_opencv(name):
    resized = cv2.resize(IMAGE, (50, 37), interpolation=getattr(cv2, f"INTER_{name.upper()}"))
    found = tc.identify(IMAGE, resized)
    if name == "cubic":  # Its last bit varies by build, and may be that of PyTorch's floats.
        assert found.interpolation == [*found.exact, name][0] and found.differences[name] <= 1
    else:
        assert found.interpolation == found.exact[0] == name
    planes = tc.identify(IMAGE.transpose(2, 0, 1), resized.transpose(2, 0, 1), layout="CHW")
    assert planes == found
    assert tc.identify(IMAGE[None], resized[None], layout="nhwc") == found


@pytest.mark.parametrize("name", ["nearest", "box", "bilinear", "hamming", "bicubic", "lanczos"])
@pytest.mark.parametrize("mode", ["RGB", "L"])
def test_identify_pillow(name, mode):
    image = Image.fromarray(IMAGE).convert(mode)
    found = tc.identify(image, image.resize((50, 37), getattr(Image, name.upper())))
    assert found.interpolation == found.exact[0] == f"pillow_{name}"


def test_identify_floats_and_batches():
    images = np.stack([IMAGE, IMAGE[::-1]]).astype(np.float32) / 255
    resized = np.stack([cv2.resize(image, (50, 37)) for image in images])
    assert tc.identify(images, resized).interpolation == "linear"


def test_identify_names_nothing_for_another_picture():
    found = tc.identify(IMAGE, cv2.resize(IMAGE[::-1], (50, 37)))
    assert found.interpolation is None and not found.exact and len(found.differences) == 29
    with pytest.raises(ValueError, match="1 or 3 channels"):
        tc.identify(IMAGE, IMAGE[..., :2])
