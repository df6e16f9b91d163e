"""What a detector has found."""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from operator import attrgetter
from typing import Any, ClassVar, NamedTuple
from weakref import WeakSet

import numpy as np

from twincv import _arrays, _core


class _Lists(NamedTuple):
    boxes: Any  # (N, 4) of x1, y1, x2, y2; or if rotated (N, 5) of x, y, width, height, angle
    scores: Any
    classes: Any
    indices: Any  # Each one's row in the head.
    extras: Any  # (N, E)


class ImageDetections(_Lists):
    """One image's detections, best first: boxes, scores, classes, indices and extras."""

    masks: Any = None
    """If the call had prototypes. They are no part of the tuple."""


@dataclass(frozen=True, eq=False)
class Detections:
    """A batch's detections, in arrays of a fixed capacity on the head's device.

    Entries past an image's count are 0. ``found[i]`` has only those in use, so on a GPU it waits;
    ``plan.crop(frames, found.boxes, counts=found.counts)`` does not.
    """

    boxes: Any  # (B, capacity, 4 or 5)
    scores: Any
    classes: Any
    indices: Any
    extras: Any
    counts: Any  # (B,)
    dropped: Any  # (B,): the candidates beyond `max_candidates`.

    masks: ClassVar[list[Any] | None] = None
    """If the call had prototypes: what `instance_masks` gives."""

    def __len__(self) -> int:
        return len(self.counts)

    def __getitem__(self, image: int) -> ImageDetections:
        count = int(self.counts[image])
        if self in UNREVIEWED:
            UNREVIEWED.discard(self)
            review(self.boxes, self.scores, self.counts)
        lists = self.boxes, self.scores, self.classes, self.indices, self.extras
        own = ImageDetections(*(each[image, :count] for each in lists))
        if self.masks is not None:
            own.masks = self.masks[image][:count]
        return own

    def __iter__(self) -> Iterator[ImageDetections]:
        return (self[image] for image in range(len(self)))


arrays_of = attrgetter(*(field.name for field in fields(Detections)))

# Results on a GPU, which get their warnings when they are first read: the call itself cannot wait.
UNREVIEWED: WeakSet[Detections] = WeakSet()


def review(boxes: Any, scores: Any, counts: Any) -> None:
    def best(values: Any) -> Any:
        part = _arrays.to_numpy("results", values[:, : _core.REVIEWED_DETECTIONS])
        return np.ascontiguousarray(part, np.float32)

    column = np.ascontiguousarray(_arrays.to_numpy("counts", counts), np.int32).reshape(-1, 1)
    _core.review_detections(best(boxes), None if scores is None else best(scores), column)


def checked(name: str, found: Any) -> Any:
    """The arrays of an argument."""
    if not isinstance(found, Detections):
        raise TypeError(
            f"{name} is a {type(found).__name__}; expected the Detections of an earlier call"
        )
    return arrays_of(found)


def with_masks(found: Detections, masks: list[Any] | None) -> Detections:
    if masks is not None or found.masks is not None:
        object.__setattr__(found, "masks", masks)
    return found
