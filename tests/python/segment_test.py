"""Labels, depths and masks, as users call them."""

import pickle
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest

import twincv as tc
from yolo_heads import segment_outputs, smooth_maps

RNG = np.random.default_rng(0)
PLAN = tc.Preprocess.ultralytics(640)
FRAMES = [np.zeros((*sides, 3), np.uint8) for sides in ((333, 500), (301, 122))]
PLACEMENTS = PLAN(FRAMES)[1]
HEAD, PROTOTYPES = (
    np.stack(each) for each in zip(*(segment_outputs(RNG) for _ in FRAMES), strict=True)
)
LOGITS = smooth_maps(RNG, 2, 5, 160, 160)


def same(ours, expected):
    return len(ours) == len(expected) and all(map(np.array_equal, ours, expected))


def test_a_result_lies_where_the_frame_had_it():
    frame = np.zeros((90, 300, 3), np.uint8)
    frame[20:60, 100:250] = 255
    for fit in (
        tc.Letterbox(128),
        tc.Letterbox(128, "top_left"),
        tc.Stretch(128),
        tc.Letterbox(512, upscale=False),
    ):
        tensor, placements = tc.Preprocess(fit, fill=255)(frame)
        maps = tc.resize(tensor[0, 0], (tensor.shape[3] // 2,) * 2, "area")[None]
        (labels,) = tc.segment(np.stack([255 - maps, maps], 1), placements)
        (depths,) = tc.restore(maps, placements)
        for found in labels == 1, depths > 127:
            assert found[23:57, 103:247].all() and found[5:-5, 5:-5].sum() < 44 * 154, fit


def test_logits_as_users_bring_them():
    expected = tc.segment(LOGITS, PLACEMENTS)
    assert [each.shape for each in expected] == [(333, 500), (301, 122)]
    packed = np.ascontiguousarray(LOGITS.transpose(0, 2, 3, 1))
    assert same(tc.segment(packed, PLACEMENTS, layout="NHWC"), expected)
    mirrored = LOGITS[..., ::-1].copy()[..., ::-1]
    for given in (
        packed.transpose(0, 3, 1, 2),
        mirrored,
        [LOGITS],
        {"out": LOGITS},
        SimpleNamespace(logits=LOGITS),
    ):
        assert same(tc.segment(given, PLACEMENTS), expected)
    assert same(tc.segment(LOGITS[1], PLACEMENTS[1], dtype=np.uint8), expected[1:])
    assert same(tc.segment(LOGITS), LOGITS.argmax(1))
    out = np.empty((2, 7, 9), np.int32)
    tc.segment(LOGITS, sizes=(9, 7), out=out)
    assert same(out, tc.segment(LOGITS, sizes=[(9, 7), (9, 7)]))
    assert tc.segment(LOGITS[:0], []) == []


@pytest.mark.parametrize(
    "fit", [tc.Letterbox(640), tc.Letterbox(640, "top_left"), tc.Stretch(640), tc.Stretch(513)]
)
def test_placements_that_have_lost_the_tensors_size(fit):
    placements = tc.Preprocess(fit)(FRAMES)[1]
    expected = tc.segment(LOGITS, placements)
    assert same(tc.segment(LOGITS, [tc.Placement(*each) for each in placements]), expected)
    assert pickle.loads(pickle.dumps(placements))[0].tensor_size == (fit.size, fit.size)


def test_what_a_crop_hid_and_a_bad_file():
    _, placements = tc.Preprocess(tc.ShortSideCrop(64, 64))(
        [np.zeros((100, 200), np.uint8), b"?"], on_error=lambda *_: None
    )
    labels, nothing = tc.segment(LOGITS, placements)
    assert (
        (labels[:, 50:150] >= 0).all() and (labels == -1).sum() == 100 * 100 and nothing.size == 0
    )
    assert np.array_equal(np.isnan(tc.restore(LOGITS[:, 0], placements)[0]), labels == -1)
    assert (
        tc.detect(HEAD, "yolov8", placements, prototypes=PROTOTYPES, mask_form="cropped")[1]
        .masks[0]
        .size
        == 0
    )


def test_the_forms_of_a_mask_agree():
    found = tc.detect(HEAD, "yolov8", PLACEMENTS, prototypes=PROTOTYPES)
    bits, cropped, runs = (
        tc.instance_masks(found, PROTOTYPES, PLACEMENTS, form)
        for form in ("bits", "Cropped", "rle")
    )
    for i, (image, frame) in enumerate(zip(found, FRAMES, strict=True)):
        boxes, _, _, _, extras = image
        assert image.masks.shape == (len(boxes), *frame.shape[:2]) and extras.shape[1] == 32
        assert image.masks.any() and np.array_equal(bits[i], np.packbits(image.masks, -1))
        for mask, part, (x1, y1, x2, y2) in zip(
            image.masks, cropped[i], np.ceil(boxes).astype(int), strict=True
        ):
            assert part.sum() == mask.sum() and (
                part.size == 0 or np.array_equal(part, mask[y1:y2, x1:x2])
            )
        assert [each["size"] for each in runs[i]] == [list(frame.shape[:2])] * len(boxes)
    assert same(pickle.loads(pickle.dumps(found)).masks, found.masks)
    assert tc.detect(HEAD, "yolov8", prototypes=PROTOTYPES)[0].masks.shape[1:] == (640, 640)


def test_other_heads_and_results_that_are_used_again():
    found = tc.detect(HEAD, "yolov8", PLACEMENTS, prototypes=PROTOTYPES)
    expected = [each.copy() for each in found.masks]
    raw = tc.detect(HEAD, "yolov8", num_classes=80)
    finished = np.concatenate(
        [raw.boxes, raw.scores[..., None], raw.classes[..., None], raw.extras], -1, dtype=np.float32
    )
    assert same(
        tc.detect(finished, "end_to_end", PLACEMENTS, prototypes=PROTOTYPES).masks, expected
    )
    assert tc.detect(HEAD, "yolov8", PLACEMENTS, 0.999, prototypes=PROTOTYPES, out=found)[
        0
    ].masks.shape == (0, 333, 500)
    assert same(
        tc.detect((HEAD, PROTOTYPES), "yolov8", PLACEMENTS, prototypes=PROTOTYPES, out=found).masks,
        expected,
    )
    assert tc.detect(HEAD, "yolov8", num_classes=80, out=found)[0].masks is None


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: tc.segment(LOGITS.transpose(0, 2, 3, 1), PLACEMENTS), "looks like nhwc"),
        (lambda: tc.segment(LOGITS, PLACEMENTS[:1]), "one for each of 2"),
        (lambda: tc.segment(LOGITS, PLACEMENTS, tensor_size=320), "tensor_size of 320x320"),
        (lambda: tc.segment(LOGITS, PLACEMENTS, sizes=(3, 4)), "both"),
        (lambda: tc.segment(LOGITS, sizes=(0, 4)), "from 1 to"),
        (lambda: tc.segment(LOGITS, dtype="float32"), "expected gray of int32"),
        (lambda: tc.segment(np.zeros((257, 2, 2), np.float32), dtype="uint8"), "int32"),
        (lambda: tc.segment(LOGITS[0, 0]), r"expected \(B, C, H, W\)"),
        (
            lambda: tc.segment(LOGITS[:1], [tc.Placement((0, 0, 90, 50), *[(0, 0, 90, 50)] * 2)]),
            "a tensor_size",
        ),
        (lambda: tc.restore(LOGITS), "5 channels"),
        (lambda: tc.restore(LOGITS[:, 0], None, "area"), "linear or cubic"),
        (
            lambda: tc.detect(
                HEAD, "yolov8", PLACEMENTS, prototypes=PROTOTYPES.transpose(0, 2, 3, 1)
            ),
            "like nhwc",
        ),
        (
            lambda: tc.detect(HEAD, "yolov8", PLACEMENTS, num_classes=70, prototypes=PROTOTYPES),
            "32 channels",
        ),
        (lambda: tc.detect(HEAD[:, :20], "yolov8", prototypes=PROTOTYPES), "32 coefficients"),
        (lambda: tc.detect(HEAD, "yolov8", prototypes=PROTOTYPES[:1]), "1 images"),
        (lambda: tc.detect(HEAD, "yolov8", prototypes=PROTOTYPES, mask_form="png"), "one of bytes"),
        (
            lambda: tc.detect(HEAD, "yolov8", prototypes=PROTOTYPES, tensor_size=1 << 20),
            "at most 8589934592",
        ),
        (
            lambda: tc.detect(
                HEAD, "yolov8", prototypes=PROTOTYPES, mask_form="rle", max_mask_bytes=9
            ),
            "at most 9",
        ),
        (lambda: tc.detect(PROTOTYPES, "yolov8"), "looks like prototypes"),
    ],
)
def test_mistakes_are_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_one_class_is_noticed():
    with pytest.warns(tc.InputWarning, match="one class"):
        tc.segment(LOGITS[:, :1])


def test_4k_needs_little_memory_beyond_the_results():
    script = """
import resource, numpy as np, twincv as tc
placements = tc.Preprocess.ultralytics()(np.zeros((2160, 3840, 3), np.uint8))[1]
maps = np.random.default_rng(0).standard_normal((1, 150, 160, 160), np.float32)
head = np.ones((1, 100, 38), np.float32)
head[..., :4] = 200, 200, 400, 400
peak = lambda: resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
before = peak()
labels = tc.segment(maps, placements)[0]
print(peak() - before - labels.nbytes)
masks = tc.detect(head, "end_to_end", placements, prototypes=maps[:, :32])[0].masks
assert masks.shape == (100, 2160, 3840)
print(peak() - before - labels.nbytes - masks.nbytes)
"""
    beyond = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert len(beyond) == 2 and max(map(int, beyond)) < 16e6
