"""identify on real photos, against pipelines that are written with OpenCV and Pillow."""

import io
from itertools import combinations

import av
import cv2
import numpy as np
import pytest
from PIL import Image, ImageFilter

import twincv as tc
from opencv_chain import to_nv12

MEAN, STD = np.float32([0.485, 0.456, 0.406]), np.float32([0.229, 0.224, 0.225])
DETECTOR = tc.Preprocess.ultralytics(160)
CLASSIFIER = tc.Preprocess.torchvision(128, 112, pillow=12)
SHARED = ["filter", "resized size", "channel order", "normalisation", "YUV matrix", "decoder"]


def detector(rgb, causes):
    """With no causes, it is DETECTOR."""
    height, width = rgb.shape[:2]
    ratio = (150 if "resized size" in causes else 160) / max(width, height)
    size = round(width * ratio), round(height * ratio)
    small = cv2.resize(rgb, size, interpolation=cv2.INTER_AREA if "filter" in causes else None)
    left, top = (0, 0) if "anchor" in causes else ((160 - side) // 2 for side in size)
    canvas = np.full((160, 160, 3), 0 if "pad value" in causes else 114, np.uint8)
    canvas[top : top + size[1], left : left + size[0]] = small
    values = canvas[..., :: -1 if "channel order" in causes else 1] / np.float32(255)
    return ((values - MEAN) / STD if "normalisation" in causes else values).transpose(2, 0, 1)


def classifier(rgb, causes):
    """With no causes, it is CLASSIFIER."""
    height, width = rgb.shape[:2]
    side = 140 if "resized size" in causes else 128
    size = [side * each // min(width, height) for each in (width, height)]
    small = Image.fromarray(rgb).resize(
        size, Image.BICUBIC if "filter" in causes else Image.BILINEAR
    )
    left, top = (3, 1) if "crop" in causes else (round((each - 112) / 2) for each in size)
    pixels = np.asarray(small)[top : top + 112, left : left + 112]
    values = pixels[..., :: -1 if "channel order" in causes else 1] / np.float32(255)
    return (values * 2 - 1 if "normalisation" in causes else (values - MEAN) / STD)[None]


def by_ffmpeg(jpeg):
    with av.open(io.BytesIO(jpeg)) as file:
        return next(file.decode()).to_ndarray(format="rgb24")


def smoothly(nv12):
    """As a player converts video, with chroma interpolated."""
    luma, chroma = np.split(nv12, [len(nv12) // 3 * 2])
    full = cv2.resize(chroma.reshape(len(chroma), -1, 2), luma.shape[::-1])
    planes = np.stack([luma, full[..., 0], full[..., 1]])
    return av.VideoFrame.from_ndarray(planes, "yuv444p").to_ndarray(format="rgb24")


def case(photo, causes):
    """The source as the plan is given it, and as the other pipeline sees it."""
    rgb = np.asarray(Image.open(photo).convert("RGB"))
    if "YUV matrix" in causes:
        nv12 = to_nv12(rgb[..., ::-1].copy())
        seen = smoothly(nv12) if "decoder" in causes else cv2.cvtColor(nv12, cv2.COLOR_YUV2RGB_NV12)
        return nv12, {"format": "nv12", "matrix": "bt709"}, seen
    Image.fromarray(rgb).save(file := io.BytesIO(), "jpeg", quality=90)
    seen = by_ffmpeg(file.getvalue()) if "decoder" in causes else np.asarray(Image.open(file))
    return file.getvalue(), {}, seen


def cases():
    for pipeline, own in (detector, ["pad value", "anchor"]), (classifier, ["crop"]):
        for count in 0, 1, 2:
            for turn, causes in enumerate(combinations(SHARED + own, count)):
                name = "-".join([pipeline.__name__, *causes])
                yield pytest.param(pipeline, causes, turn, id=name)


@pytest.mark.parametrize(("pipeline", "causes", "turn"), list(cases()))
def test_causes_singly_and_in_pairs(photos, pipeline, causes, turn, thorough):
    three = photos[1], photos[2], photos[4]
    for photo in three if thorough or len(causes) < 2 else [three[turn % 3]]:
        source, options, seen = case(photo, causes)
        plan = DETECTOR if pipeline is detector else CLASSIFIER
        found = tc.identify(source, pipeline(seen, causes), plan=plan, **options)
        assert set(found.causes) == set(causes), (photo, str(found))
        assert found.is_exact == ("decoder" not in causes), (photo, str(found))


@pytest.mark.parametrize("photo", range(7))
def test_without_a_plan_it_says_what_the_pipeline_does(photos, photo):
    rgb = np.asarray(Image.open(photos[photo]).convert("RGB"))
    extra = len(rgb) // 1000 * 200  # A crop must keep a fifth of each side.
    for tensor, phrases in (
        (detector(rgb, ["resized size"]), ["linear", "pads with the pixel 114", "x / 255, as"]),
        (classifier(rgb, ["crop"]), ["112x112 at (3, 1)", "- (0.485, 0.456, 0.406)) / (0.229"]),
        (
            cv2.resize(rgb[40 : 290 + extra, 90 : 350 + extra], (99, 77)),
            [f"crops the source to {260 + extra}x{250 + extra} at (90, 40)"],
        ),
    ):
        found = tc.identify(photos[photo], tensor)
        assert found.is_exact and all(each in str(found) for each in phrases), str(found)
        assert found.plan(rgb)[0].tobytes() == tensor.tobytes()


@pytest.mark.parametrize("photo", [0, 1, 2])
def test_a_wrong_matrix_shows_against_the_photo_too(photos, photo):
    frame = av.VideoFrame.from_image(Image.open(photos[photo]))
    planes = frame.reformat(format="yuv444p", dst_colorspace="itu709")
    seen = planes.reformat(format="rgb24", src_colorspace="itu601").to_ndarray()
    found = tc.identify(photos[photo], detector(seen, []), plan=DETECTOR)
    assert list(found.causes) == ["YUV matrix"], str(found)


def test_a_photo_that_was_not_turned(photos, tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.open(photos[1]).save(path := tmp_path / "turned.jpg", exif=exif)
    np.save(tmp_path / "tensor.npy", detector(np.asarray(Image.open(path)), ["pad value"]))
    DETECTOR.save(tmp_path / "plan.json")
    found = tc.identify(path, tmp_path / "tensor.npy", plan=tmp_path / "plan.json")
    assert set(found.causes) == {"decoder", "pad value"} and "as Pillow does" in str(found)


def test_a_step_that_plans_lack_is_not_blamed_on_a_decoder(photos):
    photo = Image.open(photos[1])
    tensor = classifier(np.asarray(photo.filter(ImageFilter.GaussianBlur(1.5))), [])
    found = tc.identify(photo, tensor, plan=CLASSIFIER)
    assert not found.is_exact and "decoder" not in found.causes and "unexplained" in str(found)


def test_another_picture_and_bad_input(photos):
    tensor = classifier(np.asarray(Image.open(photos[2])), [])
    found = tc.identify(photos[1], tensor)
    assert found.plan is None and "does not look like" in str(found)
    with pytest.raises(ValueError, match="expected one image"):
        tc.identify(photos[1], np.concatenate([tensor, tensor]))
    with pytest.raises(ValueError, match="finite"):
        tc.identify(photos[1], tensor * np.nan)
    with pytest.raises(ValueError, match="expected uint8"):
        tc.identify(np.zeros((9, 9, 3), "f4"), tensor, plan=DETECTOR)
