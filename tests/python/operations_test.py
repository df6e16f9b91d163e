"""The forms that each operation's arguments take."""

import json
import pickle
import re

import cv2
import numpy as np
import pytest
from PIL import Image

import twincv as tc


def noise(*shape):
    return np.random.default_rng(sum(shape)).integers(0, 256, shape, np.uint8)


IMAGE = noise(12, 16, 3)


@pytest.mark.parametrize("dtype", ["uint8", "uint16", "int16", "float16", "float32"])
@pytest.mark.parametrize("channels", [1, 2, 3, 4])
def test_planar_equals_interleaved(dtype, channels):
    batch = noise(2, 9, 14, channels).astype(dtype)
    expected = tc.resize(batch, (5, 11), "cubic").transpose(0, 3, 1, 2)
    planar = batch.transpose(0, 3, 1, 2).copy()
    assert expected.dtype == dtype
    assert np.array_equal(tc.resize(planar, (5, 11), "Cubic", layout="chw"), expected)
    assert np.array_equal(tc.resize(list(planar), (5, 11), "cubic", layout="chw"), expected)


@pytest.mark.parametrize("format", ["nv12", "nv21", "i420", "yv12"])
@pytest.mark.parametrize("shape", [(6, 8, 3), (5, 7, 3), (2, 6, 8, 3), (2, 3, 4, 3)])
def test_yuv_goes_there_and_back(format, shape):
    flat = np.broadcast_to(np.uint8([200, 30, 90]), shape)
    yuv = tc.convert_color(flat, "rgb", format, "bt709", "full")
    assert isinstance(yuv, tuple) == (shape[-3] % 2 == 1)
    back = tc.convert_color(yuv, format, "rgb", matrix="BT709", range="full")
    assert np.abs(back.astype(int) - flat).max() <= 1
    fused, _ = tc.Preprocess(dtype="uint8", layout="hwc")(yuv, format, matrix="bt709", range="full")
    assert np.array_equal(fused.reshape(shape), back)


def test_padded_frames():
    frame = noise(24, 20)
    expected = cv2.cvtColor(frame[:, :16].copy(), cv2.COLOR_YUV2RGB_I420)
    assert np.array_equal(tc.convert_color(frame[:, :16], "i420", "rgb"), expected)
    whole = cv2.cvtColor(frame, cv2.COLOR_YUV2RGB_NV12)
    assert np.array_equal(tc.convert_color(frame, "nv12", "rgb", size=(17, 13)), whole[:13, :17])
    row = np.uint8([[[128, 16], [128, 235], [90, 81], [240, 7]]])
    assert tc.convert_color(row, "uyvy", "rgb", size=(3, 1))[0, 2].tolist() == [254, 0, 0]


def test_p010():
    frame = np.uint16([[940, 64], [940, 64], [512, 512]]) << 6
    assert tc.convert_color(frame, "p010", "rgb")[0, :, 1].tolist() == [255, 0]
    assert tc.convert_color(frame, "p010", "rgb", dtype="uint16")[0, :, 1].tolist() == [65535, 0]


def test_normalize():
    expected = (IMAGE / np.float32(255) - np.float32([0.1, 0.2, 0.3])) / np.float32(0.7)
    assert np.array_equal(tc.normalize(IMAGE, [0.1, 0.2, 0.3], 0.7), expected.transpose(2, 0, 1))
    assert np.array_equal(tc.normalize([IMAGE[..., 0]], 0.1, 0.7)[0], expected[None, ..., 0])
    for view in (IMAGE.astype(np.float32), IMAGE[:, ::-1].astype(np.float32)[:, ::-1]):
        assert tc.normalize(view, (0.1, 0.2, 0.3), 0.7, 255, layout="hwc", out=view) is view
        assert np.array_equal(view, expected)


def test_convert_tensor():
    batch, means = noise(3, 8, 9, 6), noise(3, 4, 5).astype(np.float32)
    out = np.full((4, 3, 4, 5), 7, np.int8)
    options = {"count": 2, "crop": (1, 2, 5, 4), "channels": (5, 0, 2), "mean_image": means}
    assert tc.convert_tensor(batch, "nhwc", "nchw", "int8", **options, out=out) is out
    expected = batch[:2, 2:6, 1:6, [5, 0, 2]].transpose(0, 3, 1, 2) - means
    assert np.array_equal(out[:2], expected.clip(-128, 127)) and (out[2:] == 7).all()
    assert np.array_equal(tc.convert_tensor(batch, channels=range(1, 6)), batch[..., 1:])


def test_float_images_and_masks():
    plan = tc.Preprocess(tc.ShortSide(6), fill=0.5, channels="bgr", canvas=(9, 6))
    tensor, _, mask = pickle.loads(pickle.dumps(plan))(IMAGE / np.float32(255), return_mask=True)
    assert np.array_equal(
        tensor[0, ..., :8], tc.resize(IMAGE / np.float32(255), (8, 6)).transpose(2, 0, 1)
    )
    assert (tensor[..., 8] == 0.5).all() and mask.tolist() == [[[1] * 8 + [0]] * 6]


def test_an_old_config_takes_its_type_from_the_model(tmp_path):
    (tmp_path / "preprocessor_config.json").write_text(json.dumps({"size": 224}), "utf-8-sig")
    assert tc.Preprocess.huggingface(tmp_path).options["fit"] == tc.Stretch((224, 224))
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "resnet"}))
    assert tc.Preprocess.huggingface(tmp_path).options["fit"].short_side == 256


def test_a_scale_gives_opencvs_size():
    image = noise(55, 55, 3)
    assert np.array_equal(tc.resize(image, scale=0.5), cv2.resize(image, None, fx=0.5, fy=0.5))
    results = tc.resize([image, image[:53, :9]], scale=(2, 0.5))
    assert [each.shape for each in results] == [(28, 110, 3), (26, 18, 3)]


def test_transparency_is_blended_alike_in_every_form():
    rgba = noise(2, 20, 30, 4)
    images = [Image.fromarray(each) for each in rgba]
    settings = {"model_type": "clip", "size": 16, "crop_size": 16}
    plan = tc.Preprocess.huggingface(settings)
    expected, _ = plan(images)
    for form in (tuple(images), rgba, list(rgba), [images[0], rgba[1]], memoryview(rgba)):
        assert np.array_equal(plan(form)[0], expected)
    assert np.array_equal(plan(rgba[..., [2, 1, 0, 3]], "BGRA")[0], expected)
    assert np.array_equal(plan.crop(rgba, [[[0, 0, 30, 20]]] * 2), expected)
    grey = Image.fromarray(rgba[0, ..., :2].copy())
    assert np.array_equal(plan(np.asarray(grey), "gray_alpha")[0], plan(grey)[0])
    dropped, _ = tc.Preprocess.huggingface(settings, background=None)(rgba)
    assert np.array_equal(dropped, plan(rgba[..., :3])[0])


def test_a_palette_image_keeps_its_indices_through_nearest_operations():
    indices = noise(12, 16) % 5
    mask = Image.fromarray(indices)
    mask.putpalette(noise(15).tobytes())
    for operation in (
        lambda image: tc.resize(image, (7, 20), "nearest"),
        lambda image: tc.resize([image], (7, 20), "torch_nearest")[0],
        lambda image: tc.warp_affine(
            image, [[1, 0, 3], [0, 2, 0]], (9, 9), "nearest", border_value=4
        ),
    ):
        result = operation(mask)
        assert result.mode == "P" and result.getpalette() == mask.getpalette()
        assert np.array_equal(result, operation(indices))
    assert tc.resize(mask, (7, 20)).mode == "RGB"


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: tc.resize(IMAGE), TypeError, "size is None and scale is None"),
        (lambda: tc.resize(IMAGE, (4, 4), scale=2), TypeError, "expected one of them"),
        (lambda: tc.resize(IMAGE, scale=0.01), ValueError, "scale is (0.01, 0.01)"),
        (lambda: tc.resize(IMAGE, scale=np.nan), ValueError, "scale is (nan"),
        (lambda: tc.resize(IMAGE, None, "pillow_box", scale=2), ValueError, "one of OpenCV's"),
        (lambda: tc.convert_color(IMAGE, "rgb", "gray", background=9), ValueError, "rgb or bgr"),
        (lambda: tc.Preprocess.ultralytics(mode="train"), ValueError, "expected predict or val"),
        (lambda: tc.Preprocess.ultralytics((64, 32), mode="val"), ValueError, "expected a square"),
        (lambda: tc.Preprocess.torchvision(256, (224, 192)), ValueError, "two that are equal"),
        (
            lambda: tc.Preprocess.huggingface(
                {"size": 9, "auto_map": {"AutoImageProcessor": "a.B"}}
            ),
            ValueError,
            "runs no model's own code",
        ),
        (
            lambda: tc.resize(IMAGE.astype("int32"), (4, 4)),
            TypeError,
            "int32; expected uint8, uint16",
        ),
        (lambda: tc.convert_color(IMAGE, "rgb", "yuyv"), ValueError, "yuyv; expected gray"),
        (lambda: tc.convert_color(IMAGE, "rgb", "nv12", "bt7"), ValueError, "bt601, bt709"),
        (lambda: tc.convert_color(noise(6, 4), "p010", "rgb"), TypeError, "uint8; expected uint16"),
        (lambda: tc.convert_color(noise(2, 3, 2), "yuyv", "rgb"), ValueError, "whole pairs"),
        (lambda: tc.convert_color(IMAGE, "rgb", "bgr", size=(17, 1)), ValueError, "at most"),
        (lambda: tc.normalize(IMAGE, 0, 0), ValueError, "divides by 0"),
        (lambda: tc.normalize(IMAGE[..., 0], (1, 2, 3), 1), ValueError, "mean has 3 values"),
        (lambda: tc.convert_tensor(IMAGE, channels=3), TypeError, "channels is 3"),
        (lambda: tc.convert_tensor(IMAGE, channels=(3, 0)), ValueError, "order holds 3"),
        (lambda: tc.convert_tensor(IMAGE, crop=(0, 0, -1, 1)), ValueError, "expected sides from 1"),
        (lambda: tc.convert_tensor(IMAGE[None], count=2), ValueError, "count is 2"),
        (lambda: tc.Preprocess.torchvision(version=3), ValueError, "expected v1 or v2"),
        (
            lambda: tc.Preprocess.huggingface({"size": 9, "do_blur": True}),
            ValueError,
            "do_blur is true",
        ),
        (lambda: tc.Preprocess.huggingface(__file__), ValueError, "does not hold a JSON object"),
        (lambda: tc.Preprocess.timm({}), ValueError, "no input_size"),
    ],
)
def test_errors(call, error, message):
    with pytest.raises(error, match=re.escape(message)):
        call()
