"""From a detector's output to boxes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from operator import attrgetter
from typing import Any, NamedTuple, cast
from weakref import WeakSet

import numpy as np

from twincv import _arrays, _core, _tracing
from twincv._frameworks import framework_of
from twincv._options import Placement, list_placements
from twincv._warnings import warn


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
        if self in _UNREVIEWED:
            _UNREVIEWED.discard(self)
            _review(self.boxes, self.scores, self.counts)
        lists = self.boxes, self.scores, self.classes, self.indices, self.extras
        return ImageDetections(*(each[image, :count] for each in lists))

    def __iter__(self) -> Iterator[ImageDetections]:
        return (self[image] for image in range(len(self)))


arrays_of = attrgetter(*(field.name for field in fields(Detections)))

# Results on a GPU, which get their warnings when they are first read: the call itself cannot wait.
_UNREVIEWED: WeakSet[Detections] = WeakSet()


def _runs_on_gpu(backend: str | None, device: int) -> bool:
    return device != _arrays.HOST if backend is None else backend.lower() == "cuda"


def _review(boxes: Any, scores: Any, counts: Any) -> None:
    def best(values: Any) -> Any:
        part = _arrays.to_numpy("results", values[:, : _core.REVIEWED_DETECTIONS])
        return np.ascontiguousarray(part, np.float32)

    column = np.ascontiguousarray(_arrays.to_numpy("counts", counts), np.int32).reshape(-1, 1)
    _core.review_detections(best(boxes), None if scores is None else best(scores), column)


def _head_among(outputs: Any) -> Any:
    """A model's outputs may also hold mask prototypes, of four axes, and what its loss needs."""
    if not isinstance(outputs, list | tuple):
        return outputs
    if len(outputs) == 1:
        return _head_among(outputs[0])
    heads = [each for each in outputs if len(getattr(each, "shape", ())) == 3]
    if len(heads) == 1:
        return heads[0]
    if not heads and outputs and isinstance(outputs[0], list | tuple):
        return _head_among(outputs[0])
    shapes = [
        tuple(each.shape) if hasattr(each, "shape") else type(each).__name__ for each in outputs[:8]
    ]
    raise ValueError(
        f"head is a {type(outputs).__name__} of {shapes}; expected one array of three axes in it "
        "(stack the heads of several images)"
    )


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
    head = _head_among(head)
    if type(head) is not np.ndarray and _tracing.is_traced(head):
        traced = _tracing.calls().detect(
            head, options, nms, limit, placements, out, stream, backend
        )
        if traced is not None:
            return cast(Detections, traced)
    if type(head) is not np.ndarray and not framework_of(head):
        head = _arrays.describe("head", head, False)[1]
    shape = tuple(head.shape)
    if len(shape) not in (2, 3):
        raise ValueError(f"head has shape {shape}; expected three axes, or two for one image")
    if options["classes"] is not None:
        options["classes"] = np.ravel(_arrays.to_numpy("classes", options["classes"])).tolist()
    listed = [] if placements is None else list_placements(placements)
    if placements is not None and not listed and (len(shape) == 2 or shape[0] > 0):
        warn("placements is empty, so no box is mapped back. Give one for each image, or None")
    if out is not None and not isinstance(out, Detections):
        raise TypeError(
            f"out is a {type(out).__name__}; expected the Detections of an earlier call"
        )
    given = None if out is None else arrays_of(out)
    head = head if len(shape) == 3 else head[None]
    arrays, on_gpu = _core.detect(head, options, nms, limit, listed, given, stream, backend)
    found = Detections(*arrays) if out is None else out
    if on_gpu:
        _UNREVIEWED.add(found)
    return found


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
        head: float32, float16 or bfloat16. Of a tuple or list of outputs, the one with three axes.
        layout: "yolov8" for (B, 4 + classes, N), as also in YOLO11; "yolov8_transposed"; "yolov5"
            for (B, N, 5 + classes), as also in YOLOv7; or "end_to_end" for (B, N, 6 + extras), as
            from YOLO26, YOLOv10 and other models exported with no need of NMS.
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
        boxes: (N, 4) of x1, y1, x2, y2; or (B, N, 4) or a list for each image, which gives a list.
        scores: (N,) or (B, N). A box whose score is NaN goes.
        classes: Likewise. Only boxes of one class suppress each other.
        method: With "greedy", a box goes if a better one that stays overlaps it; with "one_pass",
            if any better one does.
        counts: (B,): how many of each image's boxes are in use.
    """
    if _tracing.is_traced(boxes):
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
                stream=stream,
                backend=backend,
            )
            for each in zip(boxes, scores, labels, strict=True)
        ]
    description = framework, data, device, _, shape, *_ = _arrays.numbers("boxes", boxes)
    front = shape if shape == (0,) else shape[:-1]
    if shape != (0,) and (shape[-1:] != (4,) or len(front) not in (1, 2)):
        raise ValueError(f"boxes has shape {shape}; expected (N, 4) or (B, N, 4)")
    both = front if len(front) == 2 else (1, *front)
    with _arrays.on_stream(stream, description, scores, classes, counts):
        lists = (
            framework.cast(data, "float32").reshape(*both, 4),
            _like("scores", scores, front, "float32").reshape(both),
            None if classes is None else _like("classes", classes, front, "int32").reshape(both),
            None if counts is None else _like("counts", counts, both[:1], "int32")[:, None],
        )
        options = iou_threshold, False, method
        indices, kept = _core.nms(*lists, options, max_detections, stream, backend)
        indices = framework.cast(indices, "int64")
        results = [indices[image, :count] for image, count in enumerate(kept.tolist())]
        if _runs_on_gpu(backend, device):
            _review(lists[0], None, [both[1]] * both[0] if counts is None else lists[3])
    return results if len(front) == 2 else results[0]
