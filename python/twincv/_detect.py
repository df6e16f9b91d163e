"""From a detector's output to boxes."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, cast

import numpy as np

from twincv import _arrays, _core, _heads, _maps, _masks, _tracing
from twincv._detections import UNREVIEWED, Detections, checked, review, with_masks
from twincv._options import Placement, Size, list_placements
from twincv._warnings import GREEDY, DefaultName, warn

_MOST_DETECTIONS = 1 << 20


def _runs_on_gpu(backend: str | None, device: int) -> bool:
    return device != _arrays.HOST if backend is None else backend.lower() == "cuda"


def _method(method: str, is_rotated: bool) -> str:
    if isinstance(method, DefaultName):
        return "one_pass" if is_rotated else "greedy"
    return method


def _run(
    outputs: Any,
    options: dict[str, Any],
    nms: Any,
    limit: Any,
    placements: Any,
    out: Detections | None,
    stream: Any,
    backend: str | None,
) -> Detections:
    head, boxes = _heads.split(outputs)
    if type(head) is not np.ndarray and boxes is None and _tracing.is_traced(head):
        traced = _tracing.calls().detect(
            head, options, nms, limit, placements, out, stream, backend
        )
        if traced is not None:
            return cast(Detections, traced)
    head = _heads.batched("head", head)
    if options["classes"] is not None:
        options["classes"] = np.ravel(_arrays.to_numpy("classes", options["classes"])).tolist()
    listed = [] if placements is None else list_placements(placements)
    if placements is not None and not listed and len(head) > 0:
        warn("placements is empty, so no box is mapped back. Give one for each image, or None")
    if boxes is not None:
        boxes = _heads.batched("boxes", boxes)
        # No DETR learns with a pixel mask that leaves out the left or the top.
        if options["tensor_size"] is None and any(any(each[2][:2]) for each in listed):
            options["tensor_size"] = getattr(listed[0], "tensor_size", None)
    given = None if out is None else checked("out", out)
    arrays, is_unreviewed = _core.detect(
        head, boxes, options, nms, limit, listed, given, stream, backend
    )
    found = Detections(*arrays) if out is None else with_masks(out, None)
    if is_unreviewed:
        UNREVIEWED.add(found)
    return found


def _classes_beside(outputs: Any, layout: str, coefficients: int) -> int:
    """How many scores a row has, if so many coefficients follow them."""
    head = _heads.batched("head", _heads.split(outputs)[0])
    values = head.shape[1 if _core.has_rows_last(layout) else 2]
    beyond_one = _core.extra_values(layout, values, 1)
    if beyond_one < coefficients:
        raise ValueError(
            f"head has shape {tuple(head.shape)}; for {layout} expected the {coefficients} "
            "coefficients of the prototypes at the end of each row"
        )
    return int(1 + beyond_one - coefficients)


def detect(
    head: Any,
    layout: str,
    placements: Sequence[Placement] | None = None,
    score_threshold: float = 0.25,
    iou_threshold: float = 0.7,
    num_classes: int | None = None,
    *,
    classes: Sequence[int] | None = None,
    multi_label: bool = False,
    class_agnostic: bool = False,
    method: str = GREEDY,
    max_detections: int = 300,
    max_candidates: int = 30000,
    keypoint_values: int = 0,
    top_k: int | None = None,
    tensor_size: int | Size | None = None,
    prototypes: Any = None,
    mask_form: str = "bytes",
    max_mask_bytes: int = _masks.MAX_BYTES,
    out: Detections | None = None,
    stream: Any = None,
    backend: str | None = None,
) -> Detections:
    """Decodes a head, runs NMS and maps the boxes back, with the results of Ultralytics.

    Args:
        head: float32, float16 or bfloat16. Of a tuple or list of outputs, the one with three axes.
            For DETR, (logits, boxes) or the model's output.
        layout: "yolov8" for (B, 4 + classes, N), as also in YOLO11; "yolov8_transposed"; "yolov5"
            for (B, N, 5 + classes), as also in YOLOv7; or "end_to_end" for (B, N, 6 + extras), as
            from YOLO26, YOLOv10 and other models exported with no need of NMS. "yolov8_obb" and
            "end_to_end_obb" have rotated boxes. "detr" takes a softmax, and "detr_sigmoid" the best
            scores of all classes, as RT-DETR and RF-DETR do.
        placements: From the plan that made the model's input. Without them nothing is mapped.
        num_classes: If given, a row's further values are carried along as `extras`.
        classes: The only ones to keep.
        multi_label: Whether each class of a row is a candidate, or only its best.
        class_agnostic: Whether boxes of different classes suppress each other.
        method: As for `nms`.
        max_candidates: Of more, the best are kept, and `dropped` counts the others.
        keypoint_values: 2 or 3 if the extras are keypoints, whose x and y are then mapped back.
        top_k: For "detr_sigmoid": how many of the best scores count. By default, as many as there
            are queries.
        tensor_size: That of the model's input, if the placements have lost it. For DETR it also
            says that boxes are shares of the padded tensor, not of the image.
        prototypes: (B, K, H, W), for a head whose rows end with K coefficients. The results then
            have `masks`. For those, `mask_form` and `max_mask_bytes`, see `instance_masks`.
    """
    options = {
        "layout": layout,
        "score_threshold": score_threshold,
        "num_classes": num_classes,
        "classes": classes,
        "multi_label": multi_label,
        "max_candidates": max_candidates,
        "keypoint_values": keypoint_values,
        "top_k": top_k,
        "tensor_size": tensor_size,
    }
    suppression = (
        iou_threshold,
        class_agnostic,
        _method(method, str(layout).lower().endswith("_obb")),
    )
    if prototypes is None:
        return _run(head, options, suppression, max_detections, placements, out, stream, backend)
    maps = _maps.read("prototypes", prototypes, "nchw", placements, tensor_size)
    request = _masks.Request(maps, mask_form, 0, max_mask_bytes)
    if num_classes is None:
        options["num_classes"] = _classes_beside(head, layout, maps.channels)
    earlier = getattr(out, "masks", None)
    found = _run(head, options, suppression, max_detections, placements, out, stream, backend)
    return with_masks(found, request.make(found, earlier, stream, backend))


def decode(
    head: Any,
    layout: str,
    placements: Sequence[Placement] | None = None,
    score_threshold: float = 0.25,
    num_classes: int | None = None,
    *,
    classes: Sequence[int] | None = None,
    multi_label: bool = False,
    max_candidates: int = 30000,
    keypoint_values: int = 0,
    top_k: int | None = None,
    tensor_size: int | Size | None = None,
    out: Detections | None = None,
    stream: Any = None,
    backend: str | None = None,
) -> Detections:
    """`detect` without NMS: every candidate, best first."""
    options = {
        "layout": layout,
        "score_threshold": score_threshold,
        "num_classes": num_classes,
        "classes": classes,
        "multi_label": multi_label,
        "max_candidates": max_candidates,
        "keypoint_values": keypoint_values,
        "top_k": top_k,
        "tensor_size": tensor_size,
    }
    return _run(head, options, None, None, placements, out, stream, backend)


def _like(name: str, given: Any, shape: tuple[int, ...], dtype: str) -> Any:
    framework, data, _, _, own, _, kind, _ = _arrays.numbers(name, given)
    if own != shape:
        raise ValueError(f"{name} has shape {own}; expected {shape}, to go with the boxes")
    if dtype == "int32" and "int" not in kind and (data != data.round()).any():
        raise ValueError(f"{name} holds fractions; expected whole numbers")
    return framework.cast(data, dtype)


def nms(
    boxes: Any,
    scores: Any,
    iou_threshold: float,
    classes: Any = None,
    *,
    method: str = GREEDY,
    max_detections: int | None = None,
    counts: Any = None,
    rotated: bool = False,
    stream: Any = None,
    backend: str | None = None,
) -> Any:
    """The indices of the boxes that stay, best first, as torchvision.ops.nms gives them on the CPU.

    Their number depends on the data, so on a GPU this waits. Values are taken as float32.

    Args:
        boxes: (N, 4) of x1, y1, x2, y2; or (B, N, 4) or a list for each image, which gives a list.
            With `rotated`, each is x, y, width, height and angle.
        scores: (N,) or (B, N). A box whose score is NaN goes.
        classes: Likewise. Only boxes of one class suppress each other.
        method: With "greedy", a box goes if a better one that stays overlaps it; with "one_pass",
            if any better one does. That is the default for rotated boxes, as in Ultralytics.
        counts: (B,): how many of each image's boxes are in use.
    """
    method, values = _method(method, rotated), 5 if rotated else 4
    if _tracing.is_traced(boxes) and not rotated:
        given = scores, iou_threshold, classes, method, max_detections, counts, stream, backend
        if (traced := _tracing.calls().nms(boxes, *given)) is not None:
            return traced
    if _arrays.is_ragged(boxes, 2) and counts is None:
        labels = [None] * len(boxes) if classes is None else classes
        if not len(boxes) == len(scores) == len(labels):
            raise ValueError(
                f"boxes has {len(boxes)} lists; expected as many of scores and classes"
            )
        return [
            nms(
                *each[:2],
                iou_threshold,
                each[2],
                method=method,
                max_detections=max_detections,
                rotated=rotated,
                stream=stream,
                backend=backend,
            )
            for each in zip(boxes, scores, labels, strict=True)
        ]
    description = framework, data, device, _, shape, *_ = _arrays.numbers("boxes", boxes)
    front = shape if shape == (0,) else shape[:-1]
    if shape != (0,) and (shape[-1:] != (values,) or len(front) not in (1, 2)):
        raise ValueError(
            f"boxes has shape {shape}; expected (N, {values}) or (B, N, {values})"
            + (
                " (for x, y, width, height and angle, give rotated=True)"
                if shape[-1:] == (5,) and not rotated
                else ""
            )
        )
    both = front if len(front) == 2 else (1, *front)
    with _arrays.on_stream(stream, description, scores, classes, counts):
        lists = (
            framework.cast(data, "float32").reshape(*both, values),
            _like("scores", scores, front, "float32").reshape(both),
            None if classes is None else _like("classes", classes, front, "int32").reshape(both),
            None if counts is None else _like("counts", counts, both[:1], "int32")[:, None],
        )
        options = iou_threshold, False, method
        indices, kept = _core.nms(*lists, options, max_detections, stream, backend)
        indices = framework.cast(indices, "int64")
        results = [indices[image, :count] for image, count in enumerate(kept.tolist())]
        if _runs_on_gpu(backend, device):
            review(lists[0], None, lists[3])
    return results if len(front) == 2 else results[0]


def merge(
    found: Detections,
    frames: Any = None,
    threshold: float = 0.5,
    *,
    metric: str | None = None,
    class_agnostic: bool = False,
    max_detections: int | None = None,
    out: Detections | None = None,
    stream: Any = None,
    backend: str | None = None,
) -> Detections:
    """Joins the detections of tiles into those of their frames, by greedy NMS.

    An index of the result is ``tile * capacity + entry`` in `found`, which leads to its mask.

    Args:
        found: From `detect` with the tiles' placements, so that boxes are in the frames' pixels.
        frames: Each tile's frame, as `Preprocess.tiles` gives them. By default all are of one.
        metric: "ios", which is the default, divides an intersection by the smaller box, so that the
            part of an object that a tile cuts off overlaps the whole. "iou" divides by the union.
            Rotated boxes have only their probabilistic IoU.
        max_detections: For each frame. By default there is room for all.
    """
    tiles = checked("found", found)
    if found.boxes.shape[-1] == 5 and str(metric).lower() == "ios":
        raise ValueError('metric is "ios"; expected "iou" or None for rotated boxes')
    listed = (
        [0] * len(found)
        if frames is None
        else np.ravel(_arrays.to_numpy("frames", frames)).tolist()
    )
    given = None if out is None else checked("out", out)
    if max_detections is None:
        most = max(Counter(listed).values(), default=0) * found.boxes.shape[1]
        max_detections = min(most, _MOST_DETECTIONS)
    count = min(int(max([-1, *listed])) + 1, _MOST_DETECTIONS)
    options = threshold, metric or "ios", class_agnostic
    arrays = _core.merge(tiles, listed, count, options, max_detections, given, stream, backend)
    return Detections(*arrays) if out is None else with_masks(out, None)
