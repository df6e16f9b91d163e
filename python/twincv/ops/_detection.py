"""The operators of detection. A `plan` and its `sizes` stand for placements."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from twincv import _core, _detect
from twincv._detections import Detections, arrays_of
from twincv.ops._plans import place

torch.export.register_dataclass(Detections, serialized_type_name="twincv.Detections")


@torch.library.custom_op("twincv::detect", mutates_args=())
def detect(
    head: Tensor,
    layout: str,
    num_classes: int | None,
    multi_label: bool,
    max_candidates: int,
    max_detections: int | None,
    score_threshold: float,
    classes: Sequence[int] | None,
    keypoint_values: int,
    iou_threshold: float,
    class_agnostic: bool,
    method: str,
    plan: str | None,
    sizes: Sequence[int],
) -> list[Tensor]:
    """Without `max_detections` there is no NMS. `sizes` without a plan has placements' numbers."""
    placements: Any = (
        torch.tensor(sizes, device="cpu").view(-1, 3, 4).tolist()
        if plan is None and sizes
        else None
    )
    options: dict[str, Any] = {
        "placements": placements if plan is None else place(plan, sizes),
        "num_classes": num_classes,
        "score_threshold": score_threshold,
        "classes": classes,
        "multi_label": multi_label,
        "max_candidates": max_candidates,
        "keypoint_values": keypoint_values,
    }
    if max_detections is None:
        return list(arrays_of(_detect.decode(head, layout, **options)))
    options |= {"iou_threshold": iou_threshold, "class_agnostic": class_agnostic, "method": method}
    return list(arrays_of(_detect.detect(head, layout, max_detections=max_detections, **options)))


@detect.register_fake
def _(
    head: Tensor,
    layout: str,
    num_classes: int | None,
    multi_label: bool,
    max_candidates: int,
    max_detections: int | None,
    *others: Any,
) -> list[Tensor]:
    batch, rows, values = head.shape
    if _core.has_rows_last(layout):
        rows, values = values, rows
    if max_detections is None:
        max_detections = torch.sym_min(max_candidates, rows * values if multi_label else rows)
    lists = batch, max_detections
    extras = _core.extra_values(layout, int(values), num_classes or 0)
    floats, integers = torch.float32, torch.int32
    corners = 5 if layout.lower().endswith("_obb") else 4
    shapes = [(*lists, corners), lists, lists, lists, (*lists, extras), (batch,), (batch,)]
    dtypes = [floats, floats, integers, integers, floats, integers, integers]
    return [head.new_empty(shape, dtype=dtype) for shape, dtype in zip(shapes, dtypes, strict=True)]


@torch.library.custom_op("twincv::nms", mutates_args=(), tags=(torch.Tag.cudagraph_unsafe,))
def nms(
    boxes: Tensor,
    scores: Tensor,
    iou_threshold: float,
    classes: Tensor | None,
    method: str,
    max_detections: int | None,
) -> Tensor:
    return _detect.nms(
        boxes, scores, iou_threshold, classes, method=method, max_detections=max_detections
    ).clone()


@nms.register_fake
def _(boxes: Tensor, *others: Any) -> Tensor:
    return boxes.new_empty(torch.library.get_ctx().new_dynamic_size(), dtype=torch.int64)
