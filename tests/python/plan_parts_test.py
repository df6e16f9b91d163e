"""Size rules, geometries and tables of plans."""

import math
import pickle

import numpy as np
import pytest

import twincv as tc

IMAGE = np.random.default_rng(0).integers(0, 256, (37, 53, 3), np.uint8)


def scrfd(width, height):
    aspect = height / width
    return (int(640 / aspect), 640) if aspect > 1 else (640, int(640 * aspect))


def openpi(width, height):
    reduction = max(width / 224, height / 224)
    return int(width / reduction), int(height / reduction)


def mmdetection(width, height):
    scale = min(1333 / max(width, height), 800 / min(width, height))
    return int(width * scale + 0.5), int(height * scale + 0.5)


@pytest.mark.parametrize(
    ("fit", "rule"),
    [
        (tc.Letterbox(640, "top_left", rounding="down_by_aspect"), scrfd),
        (tc.Letterbox(224, rounding="down_by_division"), openpi),
        (
            tc.Letterbox(416, rounding="down"),
            lambda w, h: (int(w * min(416 / w, 416 / h)), int(h * min(416 / w, 416 / h))),
        ),
        (
            tc.Letterbox((320, 48), "top_left", rounding="up", fixed_height=True),
            lambda w, h: (min(math.ceil(48 * (w / h)), 320), 48),
        ),
        (tc.ShortSide(800, 1333, "half_up"), mmdetection),
    ],
)
def test_size_rules(fit, rule):
    plan = tc.Preprocess(fit, interpolation="nearest", dtype="uint8", channels="gray")
    for width, height in np.random.default_rng(0).integers(40, 400, (300, 2)).tolist():
        assert plan(np.zeros((height, width), np.uint8))[1][0].resized[2:] == rule(width, height)


def test_padding_to_a_multiple():
    tensor, _ = tc.Preprocess(pad_to_multiple=32, fill=9, channels="bgr", layout="nhwc")(IMAGE)
    assert np.array_equal(tensor[0], np.pad(IMAGE, ((0, 27), (0, 11), (0, 0)), constant_values=9))


def test_a_geometry_for_each_image():
    fit, source = tc.Letterbox(24), (3, 4, 20, 10)
    plan = tc.Preprocess(tc.Stretch(9))
    tensor, placements = plan([IMAGE] * 2, geometries=[fit, tc.Geometry(fit, source)])
    for index, own in enumerate([tc.Preprocess(fit), tc.Preprocess(fit, source=source)]):
        assert np.array_equal(tensor[index], own(IMAGE)[0][0])
        assert placements[index] == own(IMAGE)[1][0]
    with pytest.raises(ValueError, match="geometries has 1"):
        plan([IMAGE] * 2, geometries=[fit])


def test_a_table():
    table = np.random.default_rng(1).normal(size=(3, 256)).astype(np.float32)
    plan = pickle.loads(pickle.dumps(tc.Preprocess(tc.Stretch(20), table=table)))
    resized = tc.Preprocess(tc.Stretch(20), dtype="uint8")(IMAGE)[0][0]
    assert np.array_equal(plan(IMAGE)[0][0], table[np.arange(3)[:, None, None], resized])
    with pytest.raises(ValueError, match="table has shape"):
        tc.Preprocess(table=table.T)
    with pytest.raises(ValueError, match="uint8 for a table"):
        plan(IMAGE.astype(np.float32))
