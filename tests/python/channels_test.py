"""Operations without colour take any number of channels, each as if it were alone."""

import numpy as np
import pytest

import twincv as tc

TURN = np.array([[0.9, 0.3, 1.5], [-0.3, 0.9, 4]])
MAP = np.random.default_rng(1).uniform(-3, 33, (11, 14, 2)).astype(np.float32)
OPERATIONS = {
    "resize": lambda image, value, **more: tc.resize(image, (14, 11), "area", **more),
    "halve": lambda image, value, **more: tc.resize(image, scale=0.5, **more),
    "affine": lambda image, value, **more: tc.warp_affine(
        image, TURN, (14, 11), border_value=value, **more
    ),
    "perspective": lambda image, value, **more: tc.warp_perspective(
        image, np.vstack([TURN, [0.001, 0, 1]]), (14, 11), border="transparent", **more
    ),
    "remap": lambda image, value, **more: tc.remap(image, MAP, "cubic", border_value=value, **more),
}


def noise(*shape):
    return np.random.default_rng(sum(shape)).integers(0, 256, shape, np.uint8)


@pytest.mark.parametrize("name", OPERATIONS)
@pytest.mark.parametrize(("channels", "dtype"), [(2, "u1"), (4, "i2"), (5, "u1"), (150, "f4")])
def test_each_channel_as_if_alone(name, channels, dtype):
    operation, values = OPERATIONS[name], range(channels)
    planes = noise(2, channels, 20, 30).astype(dtype)
    expected = np.array([[operation(image[c], c) for c in values] for image in planes])
    assert np.array_equal(operation(planes, values, layout="chw"), expected)
    assert np.array_equal(operation(list(planes), values, layout="chw"), expected)
    out = np.zeros_like(expected[0])
    assert operation(planes[0], values, layout="chw", out=out) is out
    assert np.array_equal(out, expected[0])
    if channels > 4:
        pixels, expected = (np.moveaxis(each, 1, -1).copy() for each in (planes, expected))
        layout = {} if channels == 5 else {"layout": "hwc"}
        result = operation(pixels, values, **layout)
        assert np.array_equal(result, expected) and result.flags.c_contiguous
        out = np.zeros_like(expected)
        operation(list(pixels), values, out=out, **layout)
        assert np.array_equal(out, expected)


def test_a_late_channels_bad_border_leaves_out_untouched():
    out = np.zeros((5, 11, 14), np.uint8)
    with pytest.raises(ValueError, match="border_value holds 300"):
        OPERATIONS["affine"](noise(5, 20, 30), (1, 2, 3, 4, 300), layout="chw", out=out)
    with pytest.raises(ValueError, match="border_value has 2 values; expected 1 or 5"):
        OPERATIONS["affine"](noise(5, 20, 30), (1, 2), layout="chw", out=out)
    assert not out.any()


@pytest.mark.parametrize("layout", ["chw", "hwc"])
def test_a_mean_for_each_of_many_channels(layout):
    image, mean = noise(20, 30, 9), np.linspace(0.1, 0.9, 9, dtype=np.float32)
    expected = (image / np.float32(255) - mean) / np.float32(0.3)
    result = tc.normalize(image, mean, 0.3, layout=layout)
    assert np.array_equal(np.moveaxis(result, 0, -1) if layout == "chw" else result, expected)
    with pytest.raises(ValueError, match="std has 6 values; expected 1 or 9"):
        tc.normalize(image, mean, mean[:6])


@pytest.mark.parametrize("dtype", ["bool", "int8", "int32", "uint32", "int64", "uint64"])
@pytest.mark.parametrize("name", ["nearest", "Pillow_Nearest", "torch_nearest_exact"])
def test_masks_keep_every_bit(name, dtype):
    values = np.random.default_rng(0).integers(-(2**63), 2**63, 256)
    values = values > 0 if dtype == "bool" else values.astype(dtype)
    for shape, layout in (((21, 30), "hwc"), ((2, 21, 30, 3), "hwc"), ((6, 21, 30), "chw")):
        indices = noise(*shape)
        expected = values[tc.resize(indices, (44, 13), name, layout=layout)]
        mask = values[indices]
        result = tc.resize(mask, (44, 13), name, layout=layout)
        assert result.dtype == dtype and np.array_equal(result, expected)
    out = np.zeros((2, *expected.shape), dtype)
    assert tc.resize([mask, mask], (44, 13), name, layout="chw", out=out) is out
    assert np.array_equal(out[1], expected)
    with pytest.raises(ValueError, match='layout="chw"'):
        tc.resize(mask[:3], (44, 13), name)
    with pytest.raises(ValueError, match="out has shape"):
        tc.resize(mask[0], (44, 13), name, out=out)
