"""Pillow's RGB images, which are read where they lie if Pillow can lend its memory."""

import io
import tracemalloc

import numpy as np
import pytest
from PIL import Image

import twincv as tc

PIXELS = np.random.default_rng(0).integers(0, 256, (61, 83, 3), np.uint8)
PLANS = [
    tc.Preprocess.torchvision(pillow=12),
    tc.Preprocess.ultralytics(64),
    tc.Preprocess(tc.Stretch((20, 30)), interpolation="area", background=(9, 8, 7)),
]


def unread():
    file = io.BytesIO()
    Image.fromarray(PIXELS).save(file, "png")
    return Image.open(file)


def converted():
    padded = np.dstack([PIXELS, PIXELS[..., :1]])
    image = Image.frombuffer("RGBX", PIXELS.shape[1::-1], padded, "raw", "RGBX", 0, 1)
    return image.convert("RGB")


@pytest.fixture(params=[{}, {"block_size": 4096}, {"alignment": 64}], ids=str)
def allocator(request):
    """Pillow's settings that put an image in several blocks, and that pad its rows."""
    before = {name: getattr(Image.core, "get_" + name)() for name in request.param}
    for name, value in request.param.items():
        getattr(Image.core, "set_" + name)(value)
    yield
    for name, value in before.items():
        getattr(Image.core, "set_" + name)(value)


@pytest.mark.parametrize("make", [lambda: Image.fromarray(PIXELS), unread, converted])
def test_an_image_gives_what_its_pixels_give(make, allocator):
    for plan in PLANS:
        expected = plan([PIXELS, PIXELS], "rgb")[0]
        assert np.array_equal(plan([make(), PIXELS], "rgb")[0], expected)
        boxes = [[3, 4, 50, 40]]
        assert np.array_equal(plan.crop(make(), boxes), plan.crop(PIXELS, boxes, format="rgb"))
    for filter in "pillow_bicubic", "torch_bilinear", "linear", "area", "lanczos4", "nearest":
        for size in (40, 31), (120, 90):
            for result in tc.resize(make(), size, filter), *tc.resize([make()], size, filter):
                assert result.mode == "RGB"
                assert np.array_equal(result, tc.resize(PIXELS, size, filter))
                assert result.convert("RGBA").getextrema()[3] == (255, 255)


def test_a_plan_copies_no_pixels():
    image = Image.new("RGB", (1600, 1200))
    tracemalloc.start()
    PLANS[1](image)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 200_000
