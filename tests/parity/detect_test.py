"""NMS against torchvision, and detection against Ultralytics."""

import numpy as np
import pytest
import torch
import torchvision
from ultralytics import YOLO
from ultralytics.utils.nms import non_max_suppression
from ultralytics.utils.ops import scale_boxes, scale_coords

import twincv as tc
from yolo_heads import yolov8_head


def per_class(boxes, scores, classes, threshold):
    kept = torch.zeros(len(boxes), dtype=torch.bool)
    for label in classes.unique():
        (own,) = torch.where(classes == label)
        kept[own[torchvision.ops.nms(boxes[own], scores[own], threshold)]] = True
    order = scores.argsort(descending=True, stable=True)
    return order[kept[order]]


@pytest.mark.promise("torchvision NMS")
@pytest.mark.filterwarnings("ignore:most boxes end before")
@pytest.mark.parametrize("part", range(10))
def test_nms_on_seeded_sets(part):
    """Small whole coordinates give duplicates, empty boxes and IoUs that equal the threshold."""
    for seed in range(100 * part, 100 * part + 100):
        rng = np.random.default_rng(seed)
        count = {0: 0, 1: 30000}.get(seed % 200, int(2 ** rng.uniform(0, 11)))
        corners = rng.integers(0, rng.choice([4, 30, 300]), (count, 2))
        boxes = np.hstack([corners, corners + rng.integers(seed % 7 // 6 * -2, 11, (count, 2))])
        boxes = boxes * rng.choice([1, 1, 0.1, 2**-9, 1e4]) + rng.normal(
            0, seed % 3 // 2, (count, 4)
        )
        scores = rng.integers(0, rng.choice([3, 50, 10**6]), count) / 7
        boxes, scores = torch.tensor(boxes).float(), torch.tensor(scores).float()
        classes = torch.tensor(rng.integers(0, rng.choice([1, 3, 80]), count))
        threshold = float(rng.choice([0, 0.1, 0.25, 0.3, 1 / 3, 0.5, 0.6, 0.7, 1]))
        expected = per_class(boxes, scores, classes, threshold)
        assert torch.equal(tc.nms(boxes, scores, threshold, classes), expected), seed
        if count < 30000:
            alone = torchvision.ops.nms(boxes, scores, threshold)
            assert torch.equal(tc.nms(boxes, scores, threshold), alone), seed


def table(image):
    columns = image.boxes, image.scores[:, None], image.classes[:, None], image.extras
    return torch.cat(columns, 1)


def placement_for(shape):
    return tc.Preprocess.ultralytics()(np.zeros(shape, np.uint8))[1]


def without_offsets(head):
    """Ultralytics on one class at a time, where it adds nothing to the coordinates."""
    labels = head[0, 4:].argmax(0)[head[0, 4:].amax(0) > 0.25].unique().tolist()
    rows = torch.cat([non_max_suppression(head.clone(), 0.25, 0.7, [c], True)[0] for c in labels])
    return rows[rows[:, 4].argsort(descending=True)]


def with_offsets(head):
    """twincv's NMS on the coordinates that Ultralytics gives to its own."""
    image = tc.decode(head, "yolov8", max_candidates=1000)[0]
    return table(image)[tc.nms(image.boxes + image.classes[:, None] * 7680.0, image.scores, 0.7)]


@pytest.mark.promise("Ultralytics detection")
def test_a_hundred_yolov8_heads():
    equal = 0
    for seed in range(100):
        rng = np.random.default_rng(seed)
        head = torch.from_numpy(yolov8_head(rng, rows=8400))[None]
        shape = tuple(map(int, rng.integers(100, 2000, 2)))
        (theirs,) = non_max_suppression(head.clone(), 0.25, 0.7)
        candidates = int((head[0, 4:].amax(0) > 0.25).sum())
        assert candidates >= 200 and 20 <= len(theirs) <= candidates - 20
        assert torch.equal(with_offsets(head), theirs), seed
        if torch.equal(table(tc.detect(head, "yolov8")[0]), theirs):
            equal += 1
        else:
            theirs = without_offsets(head)
        theirs[:, :4] = scale_boxes((640, 640), theirs[:, :4], shape)
        assert torch.equal(table(tc.detect(head, "yolov8", placement_for(shape))[0]), theirs), seed
    assert equal >= 90


@pytest.mark.promise("Ultralytics detection")
@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ({"multi_label": True}, {"multi_label": True}),
        ({"class_agnostic": True}, {"agnostic": True}),
        ({"classes": [0, 2]}, {"classes": [0, 2]}),
        ({"max_detections": 9, "max_candidates": 50}, {"max_det": 9, "max_nms": 50}),
    ],
)
def test_options_and_keypoints(ours, theirs):
    head = torch.from_numpy(yolov8_head(np.random.default_rng(0), classes=4, extras=51))[None]
    (expected,) = non_max_suppression(head.clone(), 0.25, 0.7, nc=4, **theirs)
    expected[:, :4] = scale_boxes((640, 640), expected[:, :4], (333, 777))
    scale_coords((640, 640), expected[:, 6:].unflatten(1, (17, 3)), (333, 777))
    found = tc.detect(
        head, "yolov8", placement_for((333, 777)), num_classes=4, keypoint_values=3, **ours
    )
    assert torch.equal(table(found[0]), expected)


@pytest.mark.promise("Ultralytics detection")
def test_where_class_offsets_change_the_result():
    """At class 79 Ultralytics' corners are multiples of 1/16, so an IoU of 0.702 becomes 0.7."""
    head = torch.zeros(1, 84, 2)
    head[0, :4] = torch.tensor([[5, 5, 10, 10], [3.51, 5, 7.02, 10]]).T
    for label, kept in ((0, 1), (79, 2)):
        scored = head.clone()
        scored[0, 4 + label] = torch.tensor([0.9, 0.8])
        assert len(tc.detect(scored, "yolov8")[0].boxes) == 1
        assert len(non_max_suppression(scored, 0.25, 0.7)[0]) == kept


@pytest.mark.promise("Ultralytics detection")
@torch.inference_mode()
def test_the_outputs_of_an_ultralytics_module():
    tensor, placements = tc.Preprocess.ultralytics(160)(torch.zeros(90, 160, 3, dtype=torch.uint8))
    for name, classes in (("yolo11n.yaml", None), ("yolo11n-seg.yaml", 80)):
        outputs = YOLO(name).model.eval()(tensor)
        head = outputs[0][0] if classes else outputs[0]
        ours, expected = (
            tc.detect(each, "yolov8", placements, 0, 0.7, classes)[0] for each in (outputs, head)
        )
        assert len(ours.boxes) and torch.equal(table(ours), table(expected))


@pytest.mark.parametrize("layout", ["yolov8", "yolov8_transposed"])
def test_a_bfloat16_head_is_widened(layout):
    head = torch.from_numpy(yolov8_head(np.random.default_rng(0))).bfloat16()
    head = head if layout == "yolov8" else head.T.contiguous()
    assert torch.equal(table(tc.detect(head, layout)[0]), table(tc.detect(head.float(), layout)[0]))
