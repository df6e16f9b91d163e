"""The settings of a plan, and what it reports."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from twincv import _core

Size = tuple[int, int]
Rect = tuple[int, int, int, int]
Names = str | Sequence[str]  # One, or one for each frame.
Values = float | Sequence[float]


@dataclass(frozen=True)
class Stretch:
    """Resizes to `size`, whatever the aspect ratio."""

    size: int | Size


@dataclass(frozen=True)
class Letterbox:
    """Resizes to fit inside `size` and pads the rest, with the roundings of Ultralytics.

    `anchor` is "center" or "top_left". With a `stride` above 0, padding is dropped in multiples of
    it. Without `upscale`, a smaller image keeps its size. `rounding` is that of the resized sides:
    "half_to_even", "up" (Ultralytics' dataset loader), "half_up" (SAM), "down" (YOLOX),
    "down_by_aspect" (SCRFD) or "down_by_division" (openpi). With `stride_margin`, each side of the
    output is the smallest multiple of the stride that leaves half a stride of padding. With
    `fixed_height`, the image gets the full height and is squeezed if too wide, as in PaddleOCR.
    """

    size: int | Size
    anchor: str = "center"
    stride: int = 0
    upscale: bool = True
    rounding: str = "half_to_even"
    stride_margin: bool = False
    fixed_height: bool = False


@dataclass(frozen=True)
class ShortSideCrop:
    """Resizes the shorter side to `short_side`, then takes the centre. A larger crop is padded.

    `rounding` places the crop when the margin is odd: "half_to_even" as torchvision does, or
    "floor" and "truncate" as Hugging Face does on Pillow and on torchvision. `side_rounding` is as
    for `ShortSide`.
    """

    short_side: int
    crop: int | Size
    rounding: str = "half_to_even"
    side_rounding: str = "down_by_aspect"


@dataclass(frozen=True)
class ShortSide:
    """Resizes the shorter side to `short_side`, or to less if the longer one would exceed
    `max_long_side`. 0 is no limit. `side_rounding` is one of a `Letterbox`'s: by default that of
    torchvision and DETR, "half_up" for MMDetection, and "half_to_even" for Albumentations.
    """

    short_side: int
    max_long_side: int = 0
    side_rounding: str = "down_by_aspect"


@dataclass(frozen=True)
class ExplicitFit:
    """Resizes, crops to (x, y, width, height), then pads (left, top, right, bottom)."""

    resized: Size | None = None
    crop: Rect | None = None
    padding: tuple[int, int, int, int] = (0, 0, 0, 0)


Fit = Stretch | Letterbox | ShortSideCrop | ShortSide | ExplicitFit


@dataclass(frozen=True)
class Geometry:
    """A plan's `fit`, `source` and `pad_to_multiple`, for one image of a call."""

    fit: Fit = ExplicitFit()
    source: Rect | None = None
    pad_to_multiple: int = 0


@dataclass(frozen=True)
class Quantization:
    """``round(y / scale) + zero_point`` of a normalised value, as ONNX's QuantizeLinear."""

    scale: float
    zero_point: int = 0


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


class _Rects(NamedTuple):
    source: Rect
    resized: Rect
    content: Rect


class Placement(_Rects):
    """Where one image landed in a tensor: a tuple of three rectangles, each (x, y, width, height).

    `source` is the part of the image that was used. `resized` is that part after resizing, in
    tensor pixels; a crop makes it overhang the tensor. `content` has the tensor pixels that come
    from the image, and all others are padding.
    """

    tensor_size: Size | None = None
    """The tensor's (width, height), if a plan made this placement. It is no part of the tuple."""

    def to_source(self, coordinates: Any) -> NDArray[np.float32]:
        """Maps points (..., 2) or boxes (..., 4) from the tensor to the image, and clips them.

        For a batch of placements that a DataLoader has collated, the first axis is the batch's.
        """
        points = np.array(np.asarray(coordinates), np.float32, order="C")
        if points.size and points.shape[-1:] not in ((2,), (4,)):
            raise ValueError(f"coordinates has shape {points.shape}; expected (..., 2) or (..., 4)")
        placements = list_placements(self)
        if len(placements) > 1 and (points.ndim < 2 or len(points) != len(placements)):
            raise ValueError(
                f"coordinates has shape {points.shape}; "
                f"expected a first axis for the {len(placements)} collated placements"
            )
        for placement, part in zip(
            placements, points if len(placements) > 1 else [points], strict=True
        ):
            _core.to_source(placement, part)
        return points


def _uncollate(placement: Any) -> list[Any]:
    """Collating leaves a tensor of the batch's values in place of each number."""
    try:
        if type(placement[0][0]) is int or len(placement[0][0].shape) != 1:
            return [placement]
    except (AttributeError, LookupError, TypeError):
        return [placement]  # The extension says what is wrong with it.
    fields = [zip(*(numbers.tolist() for numbers in rect), strict=True) for rect in placement]
    return [Placement(*rects) for rects in zip(*fields, strict=True)]


def list_placements(given: Any) -> list[Any]:
    """From one placement or several, as a plan gave them or as a DataLoader collated them."""
    columns = [_uncollate(each) for each in ([given] if isinstance(given, Placement) else given)]
    # Collated lists hold each sample's first placement, then each one's second, and so on.
    return [each for sample in zip(*columns, strict=True) for each in sample]
