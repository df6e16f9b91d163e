"""Masks, rotated boxes, queries, labels and depths against the libraries' own post-processing."""

from types import SimpleNamespace

import numpy as np
import pytest
import torch
import transformers
from PIL import Image
from pycocotools import mask as coco
from ultralytics import YOLO
from ultralytics.utils import metrics, ops

import twincv as tc
from twincv._post_process import METHODS
from yolo_heads import obb_head, segment_outputs, smooth_maps

TIE = 1e-5  # The bound that docs/segmentation.md states, as a share of a map's largest value.
# Their padding ends on a prototype's pixel, on half of one or on a quarter. One frame shrinks.
SHAPES = [(720, 1280), (480, 640), (356, 640), (333, 500), (640, 427), (50, 97), (640, 640)]


def stock_yolo(name, **options):
    """Takes a model's outputs for a frame to its Results."""
    model = YOLO(name)
    model.predict(np.zeros((32, 32, 3), np.uint8), imgsz=32, device="cpu", verbose=False, **options)
    return lambda outputs, tensor, frame: model.predictor.postprocess(
        outputs, torch.from_numpy(tensor), [frame]
    )[0]


@pytest.mark.promise("Ultralytics masks")
def test_masks(record_testsuite_property):
    stock = stock_yolo("yolo11n-seg.yaml", retina_masks=True, agnostic_nms=True)
    rng = np.random.default_rng(0)
    pixels = differing = 0
    for shape, stride in [(shape, stride) for shape in SHAPES for stride in (0, 32)]:
        frame = np.zeros((*shape, 3), np.uint8)
        tensor, placements = tc.Preprocess.ultralytics(stride=stride)(frame)
        head, prototypes = (torch.from_numpy(each) for each in segment_outputs(rng, objects=5))
        prototypes = prototypes[:, : tensor.shape[2] // 4, : tensor.shape[3] // 4].contiguous()
        ours = tc.detect(head, "yolov8", placements, class_agnostic=True, prototypes=prototypes)[0]
        theirs = stock(((head[None].clone(), prototypes[None]),), tensor, frame)
        kept = (
            ours.masks.flatten(1).bool().any(1)
        )  # Ultralytics drops the detections whose mask is empty.
        assert torch.equal(ours.boxes[kept], theirs.boxes.xyxy) and torch.equal(
            ours.classes[kept].float(), theirs.boxes.cls
        )
        pixels += int(theirs.masks.data.sum())
        if torch.equal(ours.masks[kept], theirs.masks.data):
            continue
        differing += int((ours.masks[kept] != theirs.masks.data).sum())
        # One more prototype, of ones, moves the threshold by the bound.
        bound = TIE * (ours.extras @ prototypes.flatten(1)).abs().amax(1, keepdim=True)
        more = torch.cat([prototypes, torch.ones_like(prototypes[:1])])
        least, most = (
            ops.process_mask_native(more, torch.cat([ours.extras, shift], 1), ours.boxes, shape)
            for shift in (-bound, bound)
        )
        assert (least <= ours.masks).all() and (ours.masks <= most).all(), shape
    record_testsuite_property("pixels that differ", f"{differing} beside {pixels} that are set")
    assert pixels > 200_000 and differing <= pixels * 1e-5


@pytest.mark.promise("Ultralytics masks")
def test_masks_in_the_tensor_and_their_run_lengths():
    head, prototypes = (
        torch.from_numpy(each) for each in segment_outputs(np.random.default_rng(1), objects=9)
    )
    head[:4, 0], head[4, 0] = torch.tensor([320, 320, 700, 700]), 1
    ours = tc.detect(head, "yolov8", prototypes=prototypes)[0]
    assert (
        ours.masks
        != ops.process_mask(prototypes, ours.extras, ours.boxes, (640, 640), upsample=True)
    ).sum() <= 2
    encoded = coco.encode(np.asfortranarray(ours.masks.permute(1, 2, 0)))
    runs = tc.detect(head, "yolov8", prototypes=prototypes, mask_form="rle")[0].masks
    assert runs == [{"size": each["size"], "counts": each["counts"].decode()} for each in encoded]


@pytest.mark.promise("Ultralytics rotated boxes")
@pytest.mark.parametrize("threshold", [0.1, 0.45, 0.7])
def test_rotated_boxes(threshold, record_testsuite_property):
    stock = stock_yolo("yolo11n-obb.yaml", iou=threshold, agnostic_nms=threshold < 0.2)
    rng = np.random.default_rng(0)
    boxes = differing = 0
    for shape in SHAPES * 3:
        frame = np.zeros((*shape, 3), np.uint8)
        tensor, placements = tc.Preprocess.ultralytics()(frame)
        head = torch.from_numpy(obb_head(rng, 80))
        ours = tc.detect(
            head, "yolov8_obb", placements, iou_threshold=threshold, class_agnostic=threshold < 0.2
        )[0]
        theirs = stock(head[None].clone(), tensor, frame).obb
        both, own = torch.isin(theirs.conf, ours.scores), torch.isin(ours.scores, theirs.conf)
        assert torch.equal(ours.boxes[own], theirs.xywhr[both]) and torch.equal(
            ours.classes[own].float(), theirs.cls[both]
        )
        boxes += len(both)
        for score in [*theirs.conf[~both], *ours.scores[~own]]:
            differing += 1
            rows = head[[0, 1, 2, 3, -1]].T
            scores = head[4:-1].amax(0)
            # Ultralytics' class offsets round the centres.
            assert (
                metrics.batch_probiou(rows[scores == score], rows[scores > score]) - threshold
            ).abs().min() < 5e-3
    record_testsuite_property(f"boxes that differ at {threshold}", f"{differing} of {boxes}")
    assert boxes > 200 and differing <= boxes / 200


def test_probabilistic_iou_decides_as_ultralytics_but_at_a_tie():
    rng = np.random.default_rng(0)
    pairs = torch.from_numpy(
        np.float32(rng.uniform([90, 90, 2, 2, -1], [110, 110, 90, 40, 3], (300, 2, 5)))
    )
    for pair in pairs:
        iou = float(metrics.batch_probiou(pair[:1], pair[1:]))
        for threshold, count in (iou - 1e-4, 1), (iou + 1e-4, 2):
            assert threshold < 0 or len(tc.nms(pair, [2, 1], threshold, rotated=True)) == count


def processors(name):
    stock = getattr(transformers, f"{name}ImageProcessor")()
    return tc.ImageProcessor({"image_processor_type": f"{name}ImageProcessor"}), stock


def check_boxes(ours, theirs):
    assert len(ours) == len(theirs) and sum(len(each["scores"]) for each in theirs) > 0
    for own, expected in zip(ours, theirs, strict=True):
        assert own.keys() == expected.keys()
        torch.testing.assert_close(own["scores"], expected["scores"], rtol=1e-6, atol=0)
        # PyTorch gives scores that tie in any order.
        is_alone = (expected["scores"][:, None] - expected["scores"]).abs().lt(1e-6).sum(1) == 1
        for key in "labels", "boxes":
            torch.testing.assert_close(own[key][is_alone], expected[key][is_alone], rtol=0, atol=0)


def check_labels(name, outputs, sizes):
    """Returns how many differ, and how many there are."""
    ours, stock = processors(name)
    results = stock.post_process_semantic_segmentation(
        outputs, sizes, return_segmentation_scores=True
    )
    counts = np.zeros(2, int)
    for own, theirs in zip(
        ours.post_process_semantic_segmentation(outputs, sizes), results, strict=True
    ):
        scores = theirs.segmentation_scores
        assert (own.dtype, own.shape) == (torch.int64, theirs.segmentation.shape)
        assert (
            scores.amax(0) - scores.gather(0, own[None])
        ).max() <= TIE * outputs.logits.abs().max()
        counts += int((own != theirs.segmentation).sum()), own.numel()
    return counts


def check_depths(name, outputs, sizes):
    ours, theirs = (each.post_process_depth_estimation(outputs, sizes) for each in processors(name))
    torch.testing.assert_close(
        ours, theirs, rtol=0, atol=TIE / 10 * float(outputs.predicted_depth.abs().max())
    )


@pytest.mark.promise("transformers post-processing")
@pytest.mark.parametrize(
    ("method", "name"), [(method, name) for method in METHODS for name in METHODS[method]]
)
def test_each_method(method, name):
    rng = np.random.default_rng(0)
    maps = torch.from_numpy(smooth_maps(rng, 2, 21, 30, 40))
    for sizes in None, [(97, 131), (20, 300)], torch.tensor([[30, 40], [17, 11]]):
        if method == "post_process_object_detection":
            outputs = SimpleNamespace(logits=3 * maps[:, 0], pred_boxes=maps[:, 1, :, :4].sigmoid())
            for options in [
                {},
                {"threshold": 0},
                *[{"top_k": 70}] * (name in ("RfDetr", "DeformableDetr")),
            ]:
                check_boxes(
                    *(
                        getattr(each, method)(outputs, target_sizes=sizes, **options)
                        for each in processors(name)
                    )
                )
        elif method == "post_process_semantic_segmentation":
            assert (
                check_labels(
                    name,
                    SimpleNamespace(logits=maps),
                    sizes.tolist() if torch.is_tensor(sizes) else sizes,
                )[0]
                <= 1
            )
        else:
            check_depths(
                name,
                SimpleNamespace(predicted_depth=maps[:, 0]),
                sizes.tolist() if torch.is_tensor(sizes) else sizes,
            )


def test_other_methods_and_options_are_left_to_transformers():
    ours, _ = processors("Segformer")
    (result,) = ours.post_process_semantic_segmentation(
        SimpleNamespace(logits=torch.ones(1, 2, 3, 3)), None, True
    )
    assert result.segmentation_scores.shape == (2, 3, 3)
    assert not hasattr(ours, "post_process_object_detection")
    assert processors("Mask2Former")[0].post_process_semantic_segmentation.__module__.startswith(
        "transformers"
    )


@pytest.mark.promise("transformers post-processing")
@torch.inference_mode()
def test_the_outputs_of_small_models(photos, record_testsuite_property):
    """They have random weights. models_test.py has DETR with its own."""
    torch.manual_seed(0)
    image = Image.open(photos[1])
    sizes = [image.size[::-1]]

    def run(name, model, side):
        plan = tc.Preprocess(tc.Stretch(side), normalization=tc.Normalization(0.5, 0.25, 255))
        tensor, placements = plan(image)
        return processors(name), model.eval()(torch.from_numpy(tensor)), placements

    segformer = transformers.SegformerForSemanticSegmentation(
        transformers.SegformerConfig(num_labels=40, depths=[1] * 4)
    )
    (ours, _), outputs, placements = run("Segformer", segformer, 256)
    differing, pixels = check_labels("Segformer", outputs, sizes)
    record_testsuite_property("labels that differ", f"{differing} of {pixels}")
    assert differing <= pixels * 1e-4 and len(tc.segment(outputs, placements)[0].unique()) > 5
    assert torch.equal(
        tc.segment(outputs, placements)[0].long(),
        ours.post_process_semantic_segmentation(outputs, sizes)[0],
    )

    small = {
        "hidden_size": 32,
        "num_hidden_layers": 4,
        "num_attention_heads": 2,
        "intermediate_size": 32,
        "initializer_range": 0.2,
    }
    dpt = transformers.DPTConfig(
        **small,
        image_size=96,
        backbone_out_indices=[0, 1, 2, 3],
        neck_hidden_sizes=[8] * 4,
        fusion_hidden_size=16,
    )
    (ours, _), outputs, placements = run("DPT", transformers.DPTForDepthEstimation(dpt), 96)
    assert outputs.predicted_depth.std() > 0
    check_depths("DPT", outputs, sizes)
    assert torch.equal(
        tc.restore(outputs, placements)[0],
        ours.post_process_depth_estimation(outputs, sizes)[0]["predicted_depth"],
    )

    backbone = transformers.RTDetrResNetConfig(
        depths=[1] * 4, hidden_sizes=[64, 16, 24, 32], layer_type="basic", out_indices=[2, 3, 4]
    )
    config = transformers.RTDetrConfig(
        backbone_config=backbone,
        encoder_in_channels=[16, 24, 32],
        decoder_layers=1,
        num_labels=80,
        num_queries=60,
    )
    (ours, stock), outputs, placements = run(
        "RTDetr", transformers.RTDetrForObjectDetection(config), 160
    )
    theirs = stock.post_process_object_detection(outputs, 0, sizes)
    check_boxes(ours.post_process_object_detection(outputs, 0, sizes), theirs)
    boxes, scores, labels, *_ = tc.detect(outputs, "detr_sigmoid", placements, 0)[0]
    check_boxes([{"boxes": boxes, "scores": scores, "labels": labels.long()}], theirs)
