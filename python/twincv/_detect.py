"""From a detector's output to boxes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from twincv import _arrays, _core
from twincv._options import Placement


class ImageDetections(NamedTuple):
    """One image's detections, best first."""

    boxes: Any  # (N, 4) of x1, y1, x2, y2
    scores: Any
    classes: Any
    indices: Any  # Each one's row in the head.
    extras: Any  # (N, E)


@dataclass(frozen=True, eq=False)
class Detections:
    """A batch's detections, in arrays of a fixed capacity on the head's device.

    Entries past an image's count are 0. ``found[i]`` has only those in use, so on a GPU it waits;
    ``plan.crop(frames, found.boxes, counts=found.counts)`` does not.
    """

    boxes: Any  # (B, capacity, 4)
    scores: Any
    classes: Any
    indices: Any
    extras: Any
    counts: Any  # (B,)
    dropped: Any  # (B,): the candidates beyond `max_candidates`.

    def __len__(self) -> int:
        return len(self.counts)

    def __getitem__(self, image: int) -> ImageDetections:
        count = int(self.counts[image])
        lists = self.boxes, self.scores, self.classes, self.indices, self.extras
        return ImageDetections(*(each[image, :count] for each in lists))

    def __iter__(self) -> Iterator[ImageDetections]:
        return (self[image] for image in range(len(self)))


def _run(
    head: Any,
    options: dict[str, Any],
    nms: Any,
    limit: Any,
    placements: Any,
    out: Detections | None,
    stream: Any,
    backend: str | None,
) -> Detections:
    _, head, _, _, shape, *_ = _arrays.describe("head", head, False)
    if len(shape) not in (2, 3):
        raise ValueError(f"head has shape {shape}; expected three axes, or two for one image")
    if options["classes"] is None:
        options["classes"] = []
    else:
        options["classes"] = np.ravel(_arrays.to_numpy("classes", options["classes"])).tolist()
        if not options["classes"]:
            raise ValueError("classes is empty; expected those to keep, or None for all")
    if options["num_classes"] is None:
        options["num_classes"] = 0
    placements = (
        []
        if placements is None
        else [placements]
        if isinstance(placements, Placement)
        else list(placements)
    )
    if out is not None and not isinstance(out, Detections):
        raise TypeError(
            f"out is a {type(out).__name__}; expected the Detections of an earlier call"
        )
    given = (
        None
        if out is None
        else (
            out.boxes,
            out.scores,
            out.classes,
            out.indices,
            out.extras,
            out.counts[:, None],
            out.dropped[:, None],
        )
    )
    head = head if len(shape) == 3 else head[None]
    *lists, counts, dropped = _core.detect(
        head, options, nms, limit, placements, given, stream, backend
    )
    return Detections(*[*lists, counts[:, 0], dropped[:, 0]]) if out is None else out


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
    method: str = "greedy",
    max_detections: int = 300,
    max_candidates: int = 30000,
    keypoint_values: int = 0,
    out: Detections | None = None,
    stream: Any = None,
    backend: str | None = None,
) -> Detections:
    """Decodes a head, runs NMS and maps the boxes back, with the results of Ultralytics.

    Args:
        head: float32 or float16.
        layout: "yolov8" for (B, 4 + classes, N), as also in YOLO11; "yolov8_transposed"; "yolov5"
            for (B, N, 5 + classes), as also in YOLOv7; or "end_to_end" for (B, N, 6), which needs
            no NMS.
        placements: From the plan that made the model's input. Without them nothing is mapped.
        num_classes: If given, a row's further values are carried along as `extras`.
        classes: The only ones to keep.
        multi_label: Whether each class of a row is a candidate, or only its best.
        class_agnostic: Whether boxes of different classes suppress each other.
        method: As for `nms`.
        max_candidates: Of more, the best are kept, and `dropped` counts the others.
        keypoint_values: 2 or 3 if the extras are keypoints, whose x and y are then mapped back.
    """
    options = {
        "layout": layout,
        "score_threshold": score_threshold,
        "num_classes": num_classes,
        "classes": classes,
        "multi_label": multi_label,
        "max_candidates": max_candidates,
        "keypoint_values": keypoint_values,
    }
    suppression = iou_threshold, class_agnostic, method
    return _run(head, options, suppression, max_detections, placements, out, stream, backend)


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
    method: str = "greedy",
    max_detections: int | None = None,
    counts: Any = None,
    stream: Any = None,
    backend: str | None = None,
) -> Any:
    """The indices of the boxes that stay, best first, as torchvision.ops.nms gives them on the CPU.

    Their number depends on the data, so on a GPU this waits. Values are taken as float32.

    Args:
        boxes: (N, 4) of x1, y1, x2, y2; or (B, N, 4), which gives a list.
        scores: (N,) or (B, N). A box whose score is NaN goes.
        classes: Likewise. Only boxes of one class suppress each other.
        method: With "greedy", a box goes if a better one that stays overlaps it; with "one_pass",
            if any better one does.
        counts: (B,): how many of each image's boxes are in use.
    """
    description = framework, data, _, _, shape, *_ = _arrays.numbers("boxes", boxes)
    front = shape if shape == (0,) else shape[:-1]
    if shape != (0,) and (shape[-1:] != (4,) or len(front) not in (1, 2)):
        raise ValueError(f"boxes has shape {shape}; expected (N, 4) or (B, N, 4)")
    both = front if len(front) == 2 else (1, *front)
    with _arrays.on_stream(description, stream):
        lists = (
            framework.cast(data, "float32").reshape(*both, 4),
            _like("scores", scores, front, "float32").reshape(both),
            None if classes is None else _like("classes", classes, front, "int32").reshape(both),
            None if counts is None else _like("counts", counts, both[:1], "int32")[:, None],
        )
        options = iou_threshold, False, method
        indices, kept = _core.nms(*lists, options, max_detections, stream, backend)
        indices = framework.cast(indices, "int64")
        results = [indices[image, :count] for image, (count,) in enumerate(kept.tolist())]
    return results if len(front) == 2 else results[0]
