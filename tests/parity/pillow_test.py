"""Pillow's filters against the installed Pillow, which is all that this file needs.

It is run with Pillow 12 and with 13, and on a GPU.
"""

import warnings

import numpy as np
import PIL
import pytest
from PIL import Image

import twincv as tc

VERSION = min(int(PIL.__version__.partition(".")[0]), 13)
PREFIX = {12: "pillow", 13: "pillow13"}[VERSION]
FILTERS = ["nearest", "box", "bilinear", "hamming", "bicubic", "lanczos"]
MODES = "1 L P PA LA La RGB RGBA RGBa RGBX CMYK YCbCr LAB HSV I F I;16 I;16L I;16B I;16N".split()  # noqa: SIM905


def shapes(count):
    """Pairs of sizes. A third are portraits that shrink, and some lie where the order changes."""
    rng = np.random.default_rng(0)
    yield (333, 500), (224, 224)
    yield (12000, 300), (11990, 40)
    for trial in range(count - 2):
        w, h, width, height = map(int, rng.integers(1, 160, 4))
        if trial % 3 == 0:
            w, h = width + w // 2, height + 2 * h
        elif trial % 10 == 1:
            w, h = width + w, height + 2 * w + int(rng.integers(-1, 2))
        elif trial % 10 == 2:
            w, h = (side * int(rng.integers(1, 4)) for side in (width, height))
        elif trial % 25 == 4:
            w, h = w % 7 + 1, h + 700
        elif trial % 25 == 5:
            w, h = w * 20, h * 3
        yield (w, h), (width, height)


@pytest.fixture
def backends(request):
    usable = tc.backends()
    assert "cuda" in usable or not request.config.getoption("--require-gpu")
    return usable


@pytest.mark.promise("Pillow resize")
@pytest.mark.parametrize("name", FILTERS)
def test_seeded_shapes(name, backends):
    rng = np.random.default_rng(1)
    differing = 0
    for (w, h), size in shapes(500):
        pixels = rng.integers(0, 256, (h, w, *[3] * int(rng.integers(2))), np.uint8)
        theirs = Image.fromarray(pixels).resize(size, Image.Resampling[name.upper()])
        for backend in backends:
            ours = tc.resize(pixels, size, f"{PREFIX}_{name}", backend=backend)
            assert np.array_equal(ours, theirs), ((w, h), size, backend)
        other = "pillow13" if VERSION == 12 else "pillow"
        differing += not np.array_equal(tc.resize(pixels, size, f"{other}_{name}"), theirs)
    assert differing == 0 if name == "nearest" else differing > 100


def noise(rng, mode, size):
    count = size[0] * size[1]
    if mode in ("I", "F"):
        values = rng.normal(0, 1e6, count).astype("i4" if mode == "I" else "f4")
        return Image.frombytes(mode, size, values.tobytes())
    if mode.startswith("I;"):
        return Image.frombytes(mode, size, rng.bytes(2 * count))
    bands = [Image.frombytes("L", size, rng.bytes(count)) for _ in range(Image.getmodebands(mode))]
    if mode == "1":
        return bands[0].convert("1")
    image = Image.merge({"P": "L", "PA": "LA"}.get(mode, mode), bands)
    if mode[0] == "P":
        image.putpalette(rng.bytes(768))
    return image


def contents(image):
    """Pillow's filters lose the palette of the mode PA, and twincv's keep it."""
    palette = image.getpalette() if image.mode == "P" else None
    return image.mode, image.size, palette, [band.tobytes() for band in image.split()]


@pytest.mark.promise("Pillow modes")
@pytest.mark.parametrize("mode", MODES)
def test_every_mode(mode, backends):
    rng = np.random.default_rng(2)
    for trial, (source, size) in enumerate(
        [*list(shapes(62))[2:], ((9, 7), (9, 7)), *[((2, 2), (41, 47))] * 6]
    ):
        image, name = noise(rng, mode, source), FILTERS[trial % 7 % 6]
        theirs = contents(image.resize(size, Image.Resampling[name.upper()]))
        for backend in backends:
            with warnings.catch_warnings(record=True, action="always") as caught:
                ours = tc.resize(image, size, f"{PREFIX}_{name}", backend=backend)
            assert contents(ours) == theirs, (source, size, name, backend)
            assert bool(caught) == (mode in ("I;16B", "I;16N") and name != "nearest")


@pytest.mark.promise("Pillow modes")
def test_lists_of_modes_and_out():
    rng = np.random.default_rng(3)
    images = [noise(rng, mode, (30, 50)) for mode in ("RGB", "RGBA", "I;16", "P")]
    expected = [np.asarray(image.resize((20, 9))) for image in images]
    out = [np.zeros_like(each) for each in expected]
    assert tc.resize(images, (20, 9), f"{PREFIX}_bicubic", out=out) is out
    assert all(map(np.array_equal, out, expected))
    plain = tc.resize(np.asarray(images[1]), (20, 9), f"{PREFIX}_bicubic")
    assert np.array_equal(plain[..., :3], images[1].convert("RGB").resize((20, 9)))


@pytest.mark.promise("Pillow modes")
@pytest.mark.parametrize("mode", ["I", "F", "I;16", "I;16B"])
def test_a_preset_takes_wide_modes_as_rgb(mode):
    values = np.random.default_rng(4).uniform(0, 1000, (40, 30))
    image = Image.fromarray(
        values.astype({"I": "i4", "F": "f4", "I;16": "<u2", "I;16B": ">u2"}[mode])
    )
    for plan in (tc.Preprocess.torchvision(20, 16, pillow=VERSION), tc.Preprocess.ultralytics(32)):
        assert np.array_equal(plan([image])[0], plan(image.convert("RGB"))[0])


@pytest.mark.promise("Pillow blending")
@pytest.mark.parametrize("background", [(255, 255, 255), (0, 1, 127), (128, 254, 77)])
def test_every_value_at_every_alpha(background, backends):
    value, alpha = np.indices((256, 256), np.uint8)
    image = Image.fromarray(np.dstack([value, value, value, alpha]))
    theirs = Image.alpha_composite(Image.new("RGBA", image.size, background), image).convert("RGB")
    for backend in backends:
        ours = tc.convert_color(image, "rgba", "rgb", background=background, backend=backend)
        assert np.array_equal(ours, theirs)
