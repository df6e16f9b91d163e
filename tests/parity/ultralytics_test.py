"""The Ultralytics preset against Ultralytics."""

import cv2
import numpy as np
import pytest
import torch
from ultralytics import YOLO
from ultralytics.cfg import get_cfg
from ultralytics.data import build_yolo_dataset
from ultralytics.data.augment import LetterBox
from ultralytics.utils.ops import scale_boxes

import twincv as tc

pytestmark = pytest.mark.promise("Ultralytics preset")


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


@pytest.mark.parametrize("rect", [False, True])
@pytest.mark.parametrize("side", [640, 96])
def test_the_dataset_loader(side, rect, tmp_path):
    rng = np.random.default_rng(side)
    (tmp_path / "images").mkdir()
    (tmp_path / "labels").mkdir()
    shapes = [(333, 500), (432, 640), (640, 400), (side, side), *rng.integers(12, 300, (60, 2))]
    for i, shape in enumerate(shapes):
        cv2.imwrite(str(tmp_path / f"images/{i}.bmp"), rng.integers(0, 256, (*shape, 3), np.uint8))
        (tmp_path / f"labels/{i}.txt").write_text("0 0.5 0.5 0.1 0.1")
    data = {"names": {0: "thing"}, "channels": 3}
    settings = get_cfg(overrides={"imgsz": side, "rect": rect})
    dataset = build_yolo_dataset(settings, str(tmp_path / "images"), 1, data, mode="val")
    plan = tc.Preprocess.ultralytics(side, mode="val", stride=32 * rect)
    assert len(dataset) == len(shapes)
    for sample in (dataset[i] for i in range(len(dataset))):
        image = cv2.imread(sample["im_file"])
        assert np.array_equal(plan(image)[0][0], sample["img"].float() / 255), image.shape


def test_predict_turns_its_stride_off_for_frames_of_two_sizes():
    rng = np.random.default_rng(0)
    frames = [rng.integers(0, 256, (rows, 200, 3), np.uint8) for rows in (90, 120)]
    model = YOLO("yolo11n.yaml")
    model.predict(frames, imgsz=160, rect=True, device="cpu", verbose=False)
    theirs = model.predictor.preprocess
    assert np.array_equal(tc.Preprocess.ultralytics(160)(frames)[0], theirs(frames))
    strided = tc.Preprocess.ultralytics(160, stride=32)
    assert np.array_equal(strided(frames[:1] * 2)[0], theirs(frames[:1] * 2))
    with pytest.warns(tc.InputWarning, match="stride of 0"):
        strided(frames)
