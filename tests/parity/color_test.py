"""Colour conversion against OpenCV."""

import cv2
import numpy as np
import pytest

import twincv as tc

pytestmark = pytest.mark.promise("OpenCV colour")

PIXELS = ["gray", "rgb", "bgr", "rgba", "bgra"]


def code(source, destination, suffix=""):
    return getattr(cv2, f"COLOR_{source}2{destination}{suffix}".upper())


@pytest.fixture(scope="module")
def every():
    return np.indices((256,) * 3, np.uint8).reshape(3, 4096, 4096).transpose(1, 2, 0).copy()


def test_every_rgb_to_grey(every):
    assert np.array_equal(
        tc.convert_color(every, "rgb", "gray"), cv2.cvtColor(every, code("rgb", "gray"))
    )


def test_every_yuv_to_rgb(every):
    yuyv = every[..., [0, 1, 0, 2]].reshape(4096, 8192, 2)
    assert np.array_equal(
        tc.convert_color(yuyv, "yuyv", "rgb"), cv2.cvtColor(yuyv, code("yuv", "rgb", "_yuyv"))
    )


def test_every_rgb_to_yuv(every):
    for part in np.split(every, 8):
        blocks = part.repeat(2, 0).repeat(2, 1)
        expected = cv2.cvtColor(blocks, code("rgb", "yuv", "_i420"))
        for chroma in ("top_left", "mean"):
            assert np.array_equal(tc.convert_color(blocks, "rgb", "i420", chroma=chroma), expected)


def seeded_images(photos):
    rng = np.random.default_rng(0)
    noise = [rng.integers(0, 256, (*2 * rng.integers(1, 70, 2), 4), np.uint8) for _ in range(500)]
    return noise + [
        cv2.cvtColor(cv2.imread(str(path))[:300, :450], code("bgr", "bgra")) for path in photos
    ]


@pytest.mark.parametrize("source", PIXELS)
def test_between_pixels(source, photos):
    for i, image in enumerate(seeded_images(photos)):
        image = image[..., 0] if source == "gray" else image[..., : len(source)]
        image = image.astype(np.uint16) * 251 if i % 5 == 0 else image.copy()
        for destination in set(PIXELS) - {source}:
            expected = cv2.cvtColor(image, code(source, destination))
            assert np.array_equal(tc.convert_color(image, source, destination), expected), (
                destination
            )


@pytest.mark.parametrize("source", ["nv12", "nv21", "i420", "yv12", "yuyv", "uyvy"])
def test_from_yuv(source, photos):
    for image in seeded_images(photos):
        stacked = np.vstack([image[..., 0], image[::2, :, 1]])
        frame = image[..., :2].copy() if source in ("yuyv", "uyvy") else stacked
        for destination in PIXELS:
            expected = cv2.cvtColor(frame, code("yuv", destination, f"_{source}"))
            assert np.array_equal(tc.convert_color(frame, source, destination), expected), (
                destination
            )


@pytest.mark.parametrize("destination", ["i420", "yv12"])
def test_to_yuv(destination, photos):
    for image in seeded_images(photos):
        expected = cv2.cvtColor(image, code("bgra", "yuv", f"_{destination}"))
        assert np.array_equal(
            tc.convert_color(image, "bgra", destination, chroma="top_left"), expected
        )
