"""Rotated boxes, DETR's queries and tiles, as users call them."""

from types import SimpleNamespace

import cv2
import numpy as np
import pytest

import twincv as tc
from yolo_heads import obb_head, yolov8_head

RNG = np.random.default_rng(0)
LOGITS = RNG.normal(0, 4, (1, 30, 11)).astype(np.float32)
BOXES = RNG.uniform(0.1, 0.6, (1, 30, 4)).astype(np.float32)
FRAME = np.zeros((300, 500, 3), np.uint8)


def test_two_ships_that_cross():
    head = np.float32([[50, 50, 80, 9, 0.9, 0.8], [50, 50, 80, 9, 0.8, -0.8]]).T
    assert np.array_equal(tc.detect(head, "YOLO11_OBB")[0].boxes, head.T[:, [0, 1, 2, 3, 5]])
    with pytest.warns(tc.InputWarning, match="yolov8_obb"):
        assert len(tc.detect(head, "yolov8", num_classes=1)[0].boxes) == 1
    with pytest.warns(tc.InputWarning, match="yolov8_obb"):
        tc.detect(obb_head(RNG), "yolov8")


def test_rotated_boxes_take_one_pass_unless_told():
    chain = np.float32([[x, 0, 40, 10, 0] for x in (0, 5, 10)])
    scores = np.float32([0.9, 0.8, 0.7])
    head = np.vstack([chain.T[:4], scores, chain.T[4]])
    assert tc.nms(chain, scores, 0.75, rotated=True).tolist() == [0]
    assert tc.nms(chain, scores, 0.75, rotated=True, method="greedy").tolist() == [0, 2]
    assert tc.detect(head, "yolov8_obb", iou_threshold=0.75).counts == 1
    assert tc.detect(head, "yolov8_obb", iou_threshold=0.75, method="greedy").counts == 2


def test_a_rotated_box_comes_back_through_a_stretch():
    _, placements = tc.Preprocess(tc.Stretch((250, 600)))(FRAME)
    ((x, y, width, height, angle),) = tc.detect(
        np.float32([[100, 300, 50, 8, 1, 0, 1.2]]), "end_to_end_obb", placements
    )[0].boxes
    side = 50 * np.array([np.cos(1.2) * 2, np.sin(1.2) / 2])
    assert np.allclose(
        [x, y, width * np.cos(angle), width * np.sin(angle), width * height], [200, 150, *side, 400]
    )


@pytest.mark.parametrize("layout", ["detr", "detr_sigmoid"])
def test_queries_as_models_return_them(layout):
    expected = tc.detect((LOGITS, BOXES), layout)[0]
    assert len(expected.boxes) > 5 and (np.diff(expected.scores) <= 0).all()
    named = SimpleNamespace(logits=LOGITS, pred_boxes=BOXES)
    for given in (
        [BOXES, LOGITS],
        (LOGITS[0], BOXES[0]),
        named,
        {"pred_logits": LOGITS, "pred_boxes": BOXES},
    ):
        assert all(map(np.array_equal, tc.detect(given, layout)[0], expected))
    assert np.allclose(
        tc.detect((LOGITS, BOXES.astype(np.float16)), layout)[0].boxes, expected.boxes, atol=1e-3
    )


def test_what_queries_boxes_are_shares_of():
    shares = tc.detect((LOGITS, BOXES), "detr")[0].boxes

    def boxes(fit, **options):
        return tc.detect((LOGITS, BOXES), "detr", tc.Preprocess(fit)(FRAME)[1], **options)[0].boxes

    assert np.array_equal(boxes(tc.Letterbox(100, "top_left")), shares * np.float32([500, 300] * 2))
    assert np.allclose(boxes(tc.Letterbox(100, "top_left"), tensor_size=100), shares * 500)
    assert np.allclose(boxes(tc.Letterbox(100)), shares * 500 - [0, 100] * 2, atol=1e-3)


def test_a_score_just_above_the_threshold_passes():
    scores = tc.decode((LOGITS, BOXES), "detr_sigmoid", None, 0, top_k=330)[0].scores
    assert np.allclose(
        scores, np.sort(1 / (1 + np.exp(-LOGITS.astype(float))), None)[::-1], 1e-7, 0
    )
    for score in scores[::10]:
        for threshold in score, np.nextafter(score, np.float32(0)):
            found = tc.decode((LOGITS, BOXES), "detr_sigmoid", None, threshold, top_k=330)
            assert found.counts == (scores > threshold).sum()


@pytest.mark.parametrize(
    ("head", "layout", "message"),
    [
        ((LOGITS, BOXES), "yolov8", "looks like detr"),
        (yolov8_head(RNG), "detr", "looks like yolov8"),
        (yolov8_head(RNG), "yolov8_obb", "looks like yolov8"),
        (obb_head(RNG), "yolov5", "looks like yolov8_obb"),
        (np.zeros((1, 300, 7), np.float32), "end_to_end", "looks like end_to_end_obb"),
        (np.zeros((1, 300, 7), np.float32), "yolov8_obb", "looks like end_to_end_obb"),
        (np.zeros((1, 300, 6), np.float32), "end_to_end_obb", "looks like end_to_end "),
        ((LOGITS, BOXES[:, :9]), "detr", "logits"),
    ],
)
def test_a_head_that_does_not_fit_is_named(head, layout, message):
    with pytest.raises(ValueError, match=message):
        tc.detect(head, layout)


def test_tiles_are_slices_that_cover_their_frames():
    plan = tc.Preprocess(tc.Letterbox(64), dtype="uint8", layout="nhwc", channels="bgr")
    frames = [
        RNG.integers(0, 256, (*sides, 3), np.uint8) for sides in ((64, 65), (20, 30), (150, 201))
    ]
    tensor, placements, owners = plan.tiles(frames, overlap=0.25, whole=True)
    assert owners == [0] * 3 + [1] + [2] * 13
    assert [each.source[0] for each in placements[4:8]] == [0, 48, 96, 137]
    for tile, placement, owner in zip(tensor, placements, owners, strict=True):
        x, y, width, height = placement.source
        assert np.array_equal(tile, plan(frames[owner][y : y + height, x : x + width])[0][0])
    assert tc.Preprocess().tiles(frames[2], (100, 80), 0)[0].shape == (6, 3, 80, 100)
    for options, message in ({"overlap": 20}, "a share"), ({"tile": 0}, "sides from 1"):
        with pytest.raises(ValueError, match=message):
            plan.tiles(frames, **options)


def blobs(tensor):
    """A detector of white rectangles, which is less sure of those that are cut off."""
    head = np.zeros((len(tensor), 9, 8), np.float32)
    for rows, tile in zip(head, tensor, strict=True):
        stats = cv2.connectedComponentsWithStats(np.uint8(tile[0] > 0.9))[2][1:]
        for row, (x, y, width, height, area) in zip(rows, stats, strict=False):
            row[:] = x, y, x + width, y + height, area / 1000, 0, x, y
    return head


def test_objects_on_the_seams_of_tiles_are_found_once():
    objects = [[(10, 10, 40, 40), (110, 100, 140, 130), (200, 20, 230, 50)], [(85, 5, 115, 35)]]
    frames = [np.zeros((200, 260, 3), np.uint8), np.zeros((100, 150, 3), np.uint8)]
    for frame, boxes in zip(frames, objects, strict=True):
        for x1, y1, x2, y2 in boxes:
            frame[y1:y2, x1:x2] = 255
    tensor, placements, owners = tc.Preprocess.ultralytics(128).tiles(frames, overlap=0.3)
    for order in np.arange(len(owners)), RNG.permutation(len(owners)):
        found = tc.detect(
            blobs(tensor[order]),
            "end_to_end",
            [placements[i] for i in order],
            0.01,
            keypoint_values=2,
        )
        whole = tc.merge(found, frames=np.array(owners)[order])
        assert [sorted(map(tuple, each.boxes.tolist())) for each in whole] == objects
        assert tc.merge(found, np.array(owners)[order], metric="IoU").counts.sum() > 4
        for each in whole:
            assert np.array_equal(each.extras, each.boxes[:, :2])
            assert np.array_equal(found.boxes.reshape(-1, 4)[each.indices], each.boxes)
    with pytest.raises(ValueError, match="one for each of 8 tiles"):
        tc.merge(found, [0, 1])


def test_rotated_tiles_merge():
    head = obb_head(RNG)
    found = tc.detect(np.stack([head, head]), "yolov8_obb")
    assert np.array_equal(tc.merge(found, threshold=0.7)[0].boxes, found[0].boxes)
    with pytest.raises(ValueError, match="rotated"):
        tc.merge(found, metric="ios")
