"""Input that is probably a mistake still runs, and gives a warning that says how to mend it."""

import pickle
import warnings

import numpy as np
import pytest
from PIL import Image

import twincv as tc
from twincv import _pillow
from yolo_heads import yolov8_head

RNG = np.random.default_rng(0)
IMAGE = RNG.integers(0, 256, (48, 64, 3), np.uint8)
BGRA = np.dstack([IMAGE, IMAGE[..., 0]])[:, :60]
PLANES = IMAGE.transpose(2, 0, 1)
FLOATS = IMAGE / np.float32(255)
HEAD, POSE = yolov8_head(RNG)[None], yolov8_head(RNG, classes=1, extras=51)[None]
MEAN, STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
TIMM = {"input_size": [3, 16, 16], "test_input_size": [3, 24, 24]}
YOLO = tc.Preprocess.ultralytics(32)


def plan(*normalization, **options):
    return tc.Preprocess(normalization=tc.Normalization(*normalization), **options)


def changed(head, rows, function):
    head = head.copy()
    head[:, rows] = function(head[:, rows])
    return head


@pytest.mark.parametrize(
    ("call", "advice"),
    [
        (lambda: YOLO(FLOATS), "input_dtype=None"),
        (lambda: YOLO([IMAGE, IMAGE.astype(np.uint16)]), "input_dtype=None"),
        (lambda: YOLO.crop(FLOATS, [[0, 0, 9, 9]]), "input_dtype=None"),
        (lambda: YOLO.warp_affine(FLOATS, np.eye(2, 3)), "input_dtype=None"),
        (lambda: tc.Preprocess.torchvision()(FLOATS), "input_dtype=None"),
        (lambda: tc.Preprocess.huggingface({"model_type": "vit"})(FLOATS), "input_dtype=None"),
        (lambda: tc.normalize(FLOATS, MEAN, STD), "divisor=1"),
        (lambda: tc.normalize([IMAGE.astype(np.uint16)], MEAN, STD), "divisor=1"),
        (lambda: tc.Preprocess.ultralytics(dtype="uint8"), "float type"),
        (lambda: tc.normalize(IMAGE, MEAN, STD, dtype="int8"), "float type"),
        (lambda: plan(MEAN, STD)(IMAGE), "Give a divisor"),
        (lambda: tc.convert_tensor(IMAGE, normalization=tc.Normalization(0.5, 0.5)), "a divisor"),
        (lambda: plan((123.7, 116.3, 103.5), 58, 255)(IMAGE), "Drop the divisor"),
        (lambda: tc.normalize(IMAGE, 127.5, 127.5), "Drop the divisor"),
        (lambda: tc.normalize(PLANES, 0.5, 0.5), "channels came first"),
        (lambda: tc.convert_tensor(PLANES[None]), "channels came first"),
        (lambda: tc.convert_tensor(IMAGE, "nchw"), "channels came last"),
        (lambda: tc.resize(IMAGE, (9, 9), layout="chw"), "channels came last"),
        (lambda: tc.resize(np.zeros((150, 40, 30), np.float32), (9, 9)), 'layout="chw"'),
        (lambda: YOLO(BGRA, "nv12"), "name its format"),
        (lambda: tc.convert_color(BGRA[..., :2], "i420", "rgb"), "name its format"),
        (lambda: YOLO(IMAGE, matrix="bt709"), "not YUV"),
        (lambda: YOLO.crop(IMAGE, [[0, 0, 9, 9]], range="full"), "not YUV"),
        (lambda: tc.convert_color(IMAGE, "bgr", "gray", "bt709"), "not YUV"),
        (lambda: tc.Preprocess.ultralytics(64, stride=32)([IMAGE, IMAGE[:9]]), "stride of 0"),
        (lambda: tc.Preprocess.timm(TIMM), "test=True"),
        (lambda: tc.detect(POSE, "yolov8"), "num_classes"),
        (
            lambda: tc.decode(
                changed(HEAD, slice(4, None), lambda p: np.log(p / (1 - p))), "yolov8"
            ),
            "sigmoid",
        ),
        (lambda: tc.detect(HEAD, "yolov8", score_threshold=25), "0.25 for 25%"),
        (lambda: tc.detect(HEAD, "yolov8", []), "placements is empty"),
        (lambda: tc.detect(changed(HEAD, slice(2, 4), np.negative), "yolov8"), "x1, y1, x2, y2"),
        (lambda: tc.nms([[90, 90, 9, 9], [50, 70, 8, 8]], [1, 2], 0.5), "x1, y1, x2, y2"),
        (lambda: tc.Preprocess(background=(9, 9, 9))(BGRA / np.float32(255)), "alpha is dropped"),
    ],
)
def test_a_mistake_is_noticed_at_the_callers_line(call, advice):
    with pytest.warns(tc.InputWarning) as caught:
        call()
    assert any(advice in str(each.message) for each in caught), [each.message for each in caught]
    assert {each.filename for each in caught} == {__file__}


@pytest.mark.parametrize(
    "call",
    [
        lambda: tc.Preprocess.ultralytics(32, input_dtype=None)(FLOATS * 255),
        lambda: tc.Preprocess.ultralytics(normalization=tc.Normalization())(FLOATS),
        lambda: tc.Preprocess.ultralytics(dtype="uint8", normalization=tc.Normalization())(IMAGE),
        lambda: tc.Preprocess.huggingface({"model_type": "vit", "do_rescale": False})(FLOATS),
        lambda: YOLO(np.zeros((12, 8), np.uint16), "p010", matrix="bt2020"),
        lambda: plan(MEAN, STD)(FLOATS),
        lambda: plan(127.5, 127.5)(IMAGE),
        lambda: plan(0, None, 257, dtype="uint8")(IMAGE.astype(np.uint16)),
        lambda: tc.normalize(FLOATS, MEAN, STD, 255),
        lambda: tc.convert_tensor(PLANES, "nhwc"),
        lambda: tc.resize(np.zeros((150, 40, 30), np.float32), (9, 9), layout="hwc"),
        lambda: tc.convert_color(IMAGE, "bgr", "nv12", "bt709"),
        lambda: tc.Preprocess.ultralytics(64, stride=32)([IMAGE, IMAGE]),
        lambda: tc.Preprocess.ultralytics(64, stride=32, canvas=64)([IMAGE, IMAGE[:9]]),
        lambda: tc.Preprocess.timm(TIMM, test=False),
        lambda: tc.Preprocess.timm(TIMM | {"test_input_size": [3, 16, 16]}),
        lambda: tc.detect(POSE, "yolov8", num_classes=1),
        lambda: tc.detect(HEAD[:0], "yolov8", []),
        lambda: tc.nms([[9, 9, 1, 1], [0, 0, 9, 9], [0, 0, 0, 0]], [30, 20, 10], 0.5),
    ],
)
def test_what_is_meant_is_not_warned_of(call):
    with warnings.catch_warnings(record=True, action="always") as caught:
        call()
    assert not caught


def test_a_warning_changes_no_result():
    with pytest.warns(tc.InputWarning):
        tensor, _ = plan(0.5, 0.25)(IMAGE, "rgb")
    assert np.array_equal(tensor[0], (PLANES - 0.5) / 0.25)


@pytest.mark.parametrize("installed", [12, 13])
def test_a_preset_beside_pillow_13_notices_a_portrait(monkeypatch, installed):
    """The installed version decides the warning, and never the bytes."""
    monkeypatch.setattr(_pillow, "installed_version", lambda: installed)
    portrait = Image.fromarray(IMAGE.repeat(4, 0))
    for make in (
        lambda **version: tc.Preprocess.torchvision(24, 20, **version),
        lambda **version: tc.Preprocess.timm({"input_size": [3, 20, 20]}, **version),
        lambda **version: tc.Preprocess.huggingface({"size": 20}, "pillow", **version),
    ):
        unsaid = pickle.loads(pickle.dumps(make()))
        unsaid(IMAGE)
        with warnings.catch_warnings(record=True, action="always") as caught:
            tensor, _ = unsaid(portrait)
            unsaid.crop(portrait, [[0, 0, 60, 190]])
        assert ["pillow=13" in str(each.message) for each in caught] == [True] * 2 * (
            installed - 12
        )
        assert np.array_equal(tensor, make(pillow=12)(portrait)[0])
        assert not np.array_equal(tensor, make(pillow=13)(portrait)[0])
    tc.Preprocess.torchvision(24, 20, version="v2")(portrait)
    with pytest.raises(ValueError, match="pillow is 11; expected 12 or 13"):
        tc.Preprocess.torchvision(pillow=11)
