"""Detection as Python's users call it."""

import dataclasses
import pickle
import signal

import numpy as np
import pytest

import twincv as tc
from yolo_heads import yolov8_head

HEADS = np.stack([yolov8_head(np.random.default_rng(seed)) for seed in range(2)])
BOXES = np.array([[0, 0, 10, 1], [3, 0, 13, 1], [6, 0, 16, 1]], np.float32)


def same(a, b):
    return all(
        np.array_equal(x, y) for x, y in zip(vars(a).values(), vars(b).values(), strict=True)
    )


def test_nms():
    assert tc.nms(BOXES, [3, 2, 1], 0.5).tolist() == [0, 2]
    assert tc.nms(BOXES.tolist(), [3, 2, 1], 0.5, method="One_Pass").tolist() == [0]
    assert tc.nms(BOXES, [1, 2, 3], 0.5, np.array([0.0, 1, 0]), max_detections=2).tolist() == [2, 1]
    batch = tc.nms([BOXES, BOXES], [[3, 2, 1], [1, 2, 3]], 0.5, counts=[3, 1])
    assert [each.tolist() for each in batch] == [[0, 2], [0]]
    assert tc.nms([], [], 0.5).shape == tc.nms(BOXES[:0], BOXES[:0, 0], 0.5).shape == (0,)
    assert tc.nms(BOXES, [3, 2, 1], 0.5).dtype == np.int64


@pytest.mark.parametrize("backend", ["cpu", "reference"])
def test_ctrl_c_ends_nms(backend):
    # Every box meets every other, and none goes: hours of work.
    shifts = np.random.default_rng(0).uniform(0, 500, (1_000_000, 2))
    boxes = np.hstack([shifts, shifts + 1000]).astype(np.float32)
    scores = np.ones(len(boxes), np.float32)
    before = signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            signal.setitimer(signal.ITIMER_REAL, 0.5)
            tc.nms(boxes, scores, 1.0, backend=backend)
    finally:
        signal.signal(signal.SIGALRM, before)
    assert tc.nms(BOXES, [3, 2, 1], 0.5, backend=backend).tolist() == [0, 2]


def test_out_may_have_strided_counts():
    found = tc.detect(HEADS, "yolov8")
    out = dataclasses.replace(tc.detect(HEADS[::-1], "yolov8"), counts=np.zeros(4, np.int32)[::2])
    assert same(tc.detect(HEADS, "yolov8", out=out), found)


def test_detect_is_decode_then_nms():
    found, candidates = tc.detect(HEADS, "yolov8"), tc.decode(HEADS, "YOLO11")
    assert found.boxes.shape == (2, 300, 4) and candidates.counts.tolist() == [320, 320]
    for image, each in zip(found, candidates, strict=True):
        keep = tc.nms(each.boxes, each.scores, 0.7, each.classes)
        assert 40 <= len(keep) < 200
        assert all(np.array_equal(a, b[keep]) for a, b in zip(image, each, strict=True))


def test_forms_of_heads():
    found = tc.detect(HEADS, "yolov8")
    transposed = HEADS.transpose(0, 2, 1)
    assert same(tc.detect(transposed, "yolov8_transposed"), found)
    assert same(tc.detect(np.insert(transposed, 4, 1, axis=2), "yolov5"), found)
    assert same(tc.detect(HEADS, "yolov8", backend="reference"), found)
    assert same(pickle.loads(pickle.dumps(found)), found)
    assert np.array_equal(tc.detect(HEADS[1], "yolov8")[0].boxes, found[1].boxes)
    assert np.array_equal(tc.detect(HEADS[::-1], "yolov8")[0].boxes, found[-1].boxes)
    halves = HEADS.astype(np.float16)
    assert same(tc.detect(halves, "yolov8"), tc.detect(halves.astype(np.float32), "yolov8"))
    assert len(tc.detect(HEADS[:0], "yolov8")) == 0
    assert tc.detect(HEADS, "yolov8", score_threshold=1)[0].boxes.shape == (0, 4)
    assert tc.detect(HEADS, "yolov8", max_candidates=300).dropped.tolist() == [20, 20]
    out = tc.detect(HEADS[::-1], "yolov8")
    assert tc.detect(HEADS, "yolov8", out=out) is out and same(out, found)


def test_detections_feed_crops():
    frames = np.random.default_rng(0).integers(0, 256, (2, 90, 160, 3), np.uint8)
    _, placements = tc.Preprocess.ultralytics()(frames)
    found = tc.detect(HEADS, "yolov8", placements, max_detections=20)
    plan = tc.Preprocess(tc.Stretch(8), fill=7)
    crops = plan.crop(frames, found.boxes, counts=found.counts)
    for crop, (x1, y1, x2, y2) in zip(crops[20:], found[1].boxes.astype(int), strict=True):
        part = frames[1, y1:y2, x1:x2]
        assert np.array_equal(crop, plan(part)[0][0]) if part.size else (crop == 7).all()


def test_a_models_outputs():
    found, prototypes = tc.detect(HEADS, "yolov8"), np.zeros((2, 32, 8, 8), np.float32)
    for outputs in (
        [HEADS],
        (HEADS, {"feats": []}),
        [prototypes, HEADS],
        ((HEADS, prototypes), {}),
    ):
        assert same(tc.detect(outputs, "yolov8"), found)
    for classes in (range(3), {0, 1, 2}, (label for label in (2, 1, 0))):
        assert same(
            tc.detect(HEADS, "yolov8", classes=classes),
            tc.detect(HEADS, "yolov8", classes=[0, 1, 2]),
        )


def test_an_end_to_end_head_with_extras():
    head = np.random.default_rng(0).uniform(0, 1, (1, 300, 38)).astype(np.float32)
    head[..., 2:4] += 1
    found = tc.detect(head, "end_to_end", max_detections=20)
    best = head[0, np.argsort(-head[0, :, 4])[:20]]
    assert np.array_equal(found[0].boxes, best[:, :4])
    assert np.array_equal(found[0].extras, best[:, 6:])
    assert found.dropped.tolist() == [0]
    passing = (head[..., 4] > 0.25).sum()
    assert (
        tc.detect(head, "end_to_end", max_detections=20, max_candidates=50).dropped == passing - 50
    )


def test_lists_of_boxes_for_each_frame():
    frames = np.random.default_rng(0).integers(0, 256, (3, 90, 160, 3), np.uint8)
    heads = np.stack([*HEADS, 0 * HEADS[0]])
    found = tc.detect(heads, "yolov8", tc.Preprocess.ultralytics()(frames)[1])
    boxes, plan = [image.boxes for image in found], tc.Preprocess(tc.Stretch(8), fill=7)
    is_empty = boxes[0][:, 1] == boxes[0][:, 3]
    assert is_empty.any() and len(boxes[0]) != len(boxes[1]) and not len(boxes[2])
    slots = plan.crop(frames, found.boxes, counts=found.counts).reshape(3, 300, 3, 8, 8)
    expected = [slots[i, :count] for i, count in enumerate(found.counts)]
    crops, placements = plan.crop(frames[0], boxes[0], return_placements=True)
    assert np.array_equal(crops, expected[0]) and (crops[is_empty] == 7).all()
    assert placements[is_empty.argmax()].content == (0, 0, 0, 0)
    for form in (boxes, [each.tolist() for each in boxes]):
        assert np.array_equal(plan.crop(frames, form), np.concatenate(expected))
    assert len(plan.crop(frames, [[], [], []])) == 0
    shifts = [[np.eye(2, 3)] * count for count in (2, 0, 1)]
    assert np.array_equal(plan.crop_affine(frames, shifts), plan(frames[[0, 0, 2], :8, :8])[0])
    kept = tc.nms(boxes, [image.scores for image in found], 0.1)
    assert [each.tolist() for each in kept] == [tc.nms(*image[:2], 0.1).tolist() for image in found]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: tc.detect(list(HEADS), "yolov8"), "stack the heads"),
        (lambda: tc.detect([HEADS, HEADS], "yolov8"), "one array of three axes"),
        (lambda: tc.detect(HEADS, "end_to_end"), "looks like yolov8"),
        (lambda: tc.detect(HEADS.transpose(0, 2, 1)[:, :756], "end_to_end"), "yolov8_transposed"),
        (lambda: tc.detect(np.zeros((1, 300, 7), np.float32), "end_to_end"), "num_classes"),
        (lambda: tc.detect(HEADS, "yolov5"), "looks like yolov8"),
        (lambda: tc.detect(HEADS, "ssd"), "expected one of yolov5"),
        (lambda: tc.detect(HEADS.astype(float), "yolov8"), "float32, float16 or bfloat16"),
        (lambda: tc.detect(HEADS[None], "yolov8"), "three axes"),
        (lambda: tc.detect(HEADS, "yolov8", score_threshold="high"), "expected a number"),
        (lambda: tc.detect(HEADS, "yolov8", iou_threshold=70), "expected 0 to 1"),
        (lambda: tc.detect(HEADS, "yolov8", classes=[80]), "expected 0 to 79"),
        (lambda: tc.detect(HEADS, "yolov8", max_detections=-1), "max_detections is -1"),
        (lambda: tc.detect(HEADS, "yolov8", [3, 4]), "a placement is 3"),
        (lambda: tc.nms(BOXES, [1, 2], 0.5), r"expected \(3,\)"),
        (lambda: tc.nms(BOXES[:, :3], [1, 2, 3], 0.5), r"expected \(N, 4\)"),
        (lambda: tc.nms(BOXES, [1, 2, 3], 0.5, [0, 0.5, 1]), "whole numbers"),
    ],
)
def test_errors(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call()
