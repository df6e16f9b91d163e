"""The settings of a plan, and what it reports."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from twincv import _core

Size = tuple[int, int]
Rect = tuple[int, int, int, int]
Values = float | Sequence[float]


@dataclass(frozen=True)
class Stretch:
    """Resizes to `size`, whatever the aspect ratio."""

    size: int | Size


@dataclass(frozen=True)
class Letterbox:
    """Resizes to fit inside `size` and pads the rest, with the roundings of Ultralytics.

    `anchor` is "center" or "top_left". With a `stride` above 0, padding is dropped in multiples of
    it. Without `upscale`, a smaller image keeps its size.
    """

    size: int | Size
    anchor: str = "center"
    stride: int = 0
    upscale: bool = True


@dataclass(frozen=True)
class ShortSideCrop:
    """Resizes the shorter side to `short_side`, then takes the centre. A larger crop is padded.

    `rounding` places the crop when the margin is odd: "half_to_even" as torchvision does, or
    "floor" and "truncate" as Hugging Face does on Pillow and on torchvision.
    """

    short_side: int
    crop: int | Size
    rounding: str = "half_to_even"


@dataclass(frozen=True)
class ShortSide:
    """Resizes the shorter side to `short_side`, or to less if the longer one would exceed
    `max_long_side`, with the roundings of DETR. 0 is no limit.
    """

    short_side: int
    max_long_side: int = 0


@dataclass(frozen=True)
class ExplicitFit:
    """Resizes, crops to (x, y, width, height), then pads (left, top, right, bottom)."""

    resized: Size | None = None
    crop: Rect | None = None
    padding: tuple[int, int, int, int] = (0, 0, 0, 0)


Fit = Stretch | Letterbox | ShortSideCrop | ShortSide | ExplicitFit


@dataclass(frozen=True)
class Normalization:
    """``(x / divisor - mean) / std``, with each step rounded to float32.

    Some libraries multiply instead, which gives other bytes: `factor` takes the place of `divisor`,
    and `scale` that of `std`. Each is one number, or one for each channel of the output.
    """

    mean: Values = 0.0
    std: Values | None = None
    divisor: Values | None = None
    factor: Values | None = None
    scale: Values | None = None


class Placement(NamedTuple):
    """Where one image landed in a tensor. Rectangles are (x, y, width, height)."""

    source: Rect
    """The part of the image that was used."""
    resized: Rect
    """That part after resizing, in tensor pixels. A crop makes it overhang the tensor."""
    content: Rect
    """The tensor pixels that come from the image. All others are padding."""

    def to_source(self, coordinates: Any) -> NDArray[np.float32]:
        """Maps points (..., 2) or boxes (..., 4) from the tensor to the image, and clips them."""
        points = np.array(np.asarray(coordinates), np.float32, order="C")
        if points.size and points.shape[-1:] not in ((2,), (4,)):
            raise ValueError(f"coordinates has shape {points.shape}; expected (..., 2) or (..., 4)")
        _core.to_source(self, points)
        return points
