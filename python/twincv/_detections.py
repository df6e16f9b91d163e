"""What a detector has found."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, fields
from operator import attrgetter
from typing import Any, ClassVar, NamedTuple
from weakref import WeakSet

from twincv import _core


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
        return self._image(image, int(self.counts[image]))

    def __iter__(self) -> Iterator[ImageDetections]:
        return (self._image(*each) for each in enumerate(self.counts.tolist()))

    def _image(self, image: int, count: int) -> ImageDetections:
        if self in UNREVIEWED:
            UNREVIEWED.discard(self)
            review(self.boxes, self.scores, self.counts)
        lists = self.boxes, self.scores, self.classes, self.indices, self.extras
        own = ImageDetections(*(each[image, :count] for each in lists))
        if self.masks is not None:
            own.masks = self.masks[image][:count]
        return own


arrays_of = attrgetter(*(field.name for field in fields(Detections)))

# Results on a GPU, which get their warnings when they are first read: the call itself cannot wait.
UNREVIEWED: WeakSet[Detections] = WeakSet()
_COPIED_VALUES = 1 << 15  # Up to here, a copy of whole lists is sooner done than one of a part.


def review(boxes: Any, scores: Any, counts: Any) -> None:
    if math.prod(boxes.shape) > _COPIED_VALUES:
        boxes = boxes[:, : _core.REVIEWED_DETECTIONS]
        scores = None if scores is None else scores[:, : _core.REVIEWED_DETECTIONS]
    _core.review_detections(boxes, scores, counts)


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
