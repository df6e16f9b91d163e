"""The Ultralytics preset against Ultralytics."""

import cv2
import numpy as np
import pytest
import torch
from ultralytics.data.augment import LetterBox
from ultralytics.utils.ops import scale_boxes

import twincv as tc


def theirs(bgr, size, **options):
    padded = LetterBox(size[::-1], **options)(image=bgr)
    return torch.from_numpy(padded[..., ::-1].transpose(2, 0, 1).copy()).float() / 255


def test_photos(photos):
    for path in photos:
        image = cv2.imread(str(path))
        tensor, _ = tc.Preprocess.ultralytics()(torch.from_numpy(image))
        assert isinstance(tensor, torch.Tensor) and torch.equal(
            tensor[0], theirs(image, (640, 640))
        )


@pytest.mark.parametrize("seed", range(5))
def test_seeded_shapes(seed):
    rng = np.random.default_rng(seed)
    for _ in range(100):
        image = rng.integers(0, 256, (*rng.integers(20, 400, 2), 3), np.uint8)
        size = tuple(int(side) * 32 for side in rng.integers(1, 10, 2))
        auto, scaleup, center = map(bool, rng.integers(0, 2, 3))
        fit = tc.Letterbox(size, "center" if center else "top_left", 32 * auto, scaleup)
        ours, _ = tc.Preprocess.ultralytics(fit=fit)(image)
        expected = theirs(image, size, auto=auto, scaleup=scaleup, center=center)
        assert np.array_equal(ours[0], expected), (image.shape, fit)


def test_boxes_map_back_alike():
    rng = np.random.default_rng(0)
    for _ in range(200):
        shape = tuple(map(int, rng.integers(50, 2000, 2)))
        _, (placement,) = tc.Preprocess.ultralytics(64)(np.zeros(shape, np.uint8))
        boxes = rng.uniform(-5, 70, (9, 4)).astype(np.float32)
        expected = scale_boxes((64, 64), torch.from_numpy(boxes.copy()), shape)
        assert np.array_equal(placement.to_source(boxes), expected), shape
