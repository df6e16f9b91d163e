"""Plans on files, and files that are bad."""

import io
import os
import pickle
import struct

import numpy as np
import pytest
from PIL import Image

import jpeg_files
import twincv as tc

JPEGS = [jpeg_files.seeded(seed).data for seed in range(60)]
PIXELS = jpeg_files.picture(np.random.default_rng(0), 150, 400)
YOLO, CLASSIFIER = tc.Preprocess.ultralytics(96), tc.Preprocess.torchvision(64, 56, pillow=12)


def saved(kind, pixels=PIXELS, **options):
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, kind, **options)
    return file.getvalue()


SOUND = saved("jpeg")


@pytest.mark.parametrize("filter", ["nearest", "linear", "area", "lanczos4", "pillow13_bicubic"])
@pytest.mark.parametrize(
    "options",
    [
        {"fit": tc.ShortSideCrop(40, (32, 20)), "input_order": "rgb"},
        {"fit": tc.ShortSideCrop(300, (320, 24)), "channels": "gray", "dtype": "uint8"},
        {"fit": tc.Letterbox(64), "fill": 9, "layout": "nhwc", "channels": "bgr"},
        {"fit": tc.ShortSide(30, 50), "dtype": "float16"},
        {"fit": tc.Stretch(20), "source": (0, 0, 1, 1)},
        {"fit": tc.ExplicitFit(crop=(3, 100, 30, 40))},
    ],
)
def test_a_plan_on_files_is_the_plan_on_their_pixels(options, filter):
    plan = tc.Preprocess(**options, interpolation=filter)
    reader = "pillow" if plan.options["input_order"] == "rgb" else "opencv"
    *arrays, placements = (plan(JPEGS, return_mask=True)[i] for i in (0, 2, 1))
    tensor, expected, mask = plan(tc.read_image(JPEGS, reader), return_mask=True)
    assert np.array_equal(arrays[0], tensor) and np.array_equal(arrays[1], mask)
    assert placements == expected


@pytest.mark.parametrize("backend", [None, "reference"])
def test_every_form_of_input_in_one_batch(tmp_path, backend):
    data = saved("png")
    (path := tmp_path / os.fsdecode(b"caf\xe9 [1].jpg")).write_bytes(data)
    forms = [path, str(path), data, bytearray(data), memoryview(data), io.BytesIO(data)]
    forms += [PIXELS, Image.fromarray(PIXELS), saved("bmp"), saved("tiff")]
    out = np.zeros((len(forms), 3, 56, 57), np.float32)[::-1, :, :, 1:]
    CLASSIFIER(forms, out=out, backend=backend)
    assert (out == CLASSIFIER(PIXELS)[0]).all()
    assert np.array_equal(CLASSIFIER(path)[0], out[:1])
    assert np.array_equal(tc.read_image(np.frombuffer(data, np.uint8)), PIXELS)


def test_a_preset_has_its_librarys_reader():
    data = jpeg_files.turned(SOUND, 6)
    sides = [
        plan(data, **options)[1][0].source[2:]
        for plan, options in [
            (YOLO, {}),
            (YOLO, {"reader": "Pillow"}),
            (CLASSIFIER, {}),
            (CLASSIFIER, {"reader": "opencv"}),
            (CLASSIFIER, {"upright": True}),
        ]
    ]
    assert sides == [(400, 150), (150, 400), (150, 400), (400, 150), (400, 150)]
    assert "io/codecs/jpeg" in tc.last_kernels()


def test_a_plans_background_is_behind_its_files():
    rgba = np.dstack([PIXELS, PIXELS[::-1, :, 0]])
    plan = tc.Preprocess(tc.Stretch(30), background=(1, 90, 200), input_order="rgb")
    assert np.array_equal(plan(saved("png", rgba))[0], plan(rgba)[0])


def test_crops_and_warps_take_files():
    pixels, boxes = tc.read_image(SOUND, "opencv"), [[5, 9, 70, 90]]
    assert np.array_equal(YOLO.crop(SOUND, boxes), YOLO.crop(pixels, boxes))
    turn = [[0.5, 0.1, 0], [0, 0.5, 3]]
    assert np.array_equal(YOLO.warp_affine([SOUND], turn), YOLO.warp_affine(pixels, turn))


def with_size(width, height):
    at = SOUND.index(b"\xff\xc0") + 5
    return SOUND[:at] + struct.pack(">HH", height, width) + SOUND[at + 4 :]


BAD = {
    "is empty": b"",
    "bad JPEG: Corrupt JPEG data: premature end": SOUND[:-900],
    "bad JPEG": SOUND[:2000] + b"\xff\xd9",
    "bad PNG: the file is cut short": saved("png")[:-300],
    "65000x65000": with_size(65000, 65000),
    "is AVIF": b"\0\0\0\x20ftypavif" + bytes(40),
    "is PPM": saved("ppm"),
    "HTML": b"<!doctype html><title>404</title>",
    "unknown kind": b"hello",
    "TIFF has floats": saved("tiff", PIXELS[..., 0].astype(np.float32)),
    "No such file": "/no/such/photo.jpg",
    "not a regular file": "/dev/zero",
    "null character": "a\0b",
}


@pytest.mark.parametrize("reason", BAD)
@pytest.mark.parametrize("plan", [YOLO, CLASSIFIER], ids=["yolo", "classifier"])
def test_a_bad_file_is_named_and_nothing_is_written(plan, reason):
    out = np.full_like(plan([SOUND] * 3)[0], 7)
    for backend in "cpu", "reference":
        with pytest.raises(tc.ReadError, match=rf"^images\[1\].*{reason}") as caught:
            plan([SOUND, BAD[reason], SOUND], out=out, backend=backend)
        assert (out == 7).all()
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.index, error.name) == (1, BAD[reason] if isinstance(BAD[reason], str) else None)


def test_the_rest_of_a_batch_can_go_on():
    errors = []
    batch = [SOUND, *BAD.values(), SOUND]
    tensor, placements, mask = YOLO(batch, on_error=errors.append, return_mask=True)
    assert [error.index for error in errors] == list(range(1, 1 + len(BAD)))
    assert (tensor[[0, -1]] == YOLO(SOUND)[0]).all()
    assert (tensor[1:-1] == np.float32(114) / 255).all() and not mask[1:-1].any()
    assert {each.content for each in placements[1:-1]} == {(0, 0, 0, 0)}
    images = tc.read_image(batch, on_error=errors.append)
    assert [each is None for each in images] == [False, *[True] * len(BAD), False]
    assert CLASSIFIER([b"", b""], on_error=errors.append)[0].shape == (2, 3, 56, 56)


def test_a_limit_on_pixels():
    assert tc.read_image(SOUND, max_pixels=60000).shape == PIXELS.shape
    for call in tc.read_image, YOLO:
        with pytest.raises(tc.ReadError, match=r"150x400.*59999 pixels"):
            call(SOUND[:700], max_pixels=59999)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: tc.read_image(PIXELS), TypeError, "expected a path or bytes"),
        (lambda: tc.read_image(io.StringIO()), TypeError, "open as text"),
        (lambda: tc.read_image(SOUND, "skimage"), ValueError, "reader is"),
        (lambda: tc.read_image(SOUND, max_pixels=0), ValueError, "max_pixels is 0"),
        (lambda: tc.read_image(SOUND, background=(1, 2, 300)), ValueError, "background"),
        (lambda: YOLO(SOUND, on_error="skip"), TypeError, "expected a function"),
        (lambda: YOLO(SOUND, device="tpu"), ValueError, 'device is "tpu"'),
        (lambda: YOLO([SOUND, PIXELS[0, 0]]), ValueError, r"images\[1\] has shape"),
    ],
)
def test_mistakes(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_a_device_works_or_says_why_not():
    assert np.array_equal(YOLO(SOUND, device="CPU")[0], YOLO(SOUND)[0])
    assert tc.resize(PIXELS, (9, 8), device="cpu").shape == (8, 9, 3)
    if "cuda" not in tc.backends():
        with pytest.raises(ValueError, match="CUDA is not usable"):
            YOLO(PIXELS, device="cuda")
