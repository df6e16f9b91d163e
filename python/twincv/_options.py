"""The settings of a plan, and what it reports."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from twincv import _arguments, _core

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
    "floor" as Hugging Face does.
    """

    short_side: int
    crop: int | Size
    rounding: str = "half_to_even"


@dataclass(frozen=True)
class ExplicitFit:
    """Resizes, crops to (x, y, width, height), then pads (left, top, right, bottom)."""

    resized: Size | None = None
    crop: Rect | None = None
    padding: tuple[int, int, int, int] = (0, 0, 0, 0)


Fit = Stretch | Letterbox | ShortSideCrop | ExplicitFit


def lower_fit(fit: Fit) -> tuple[Any, ...]:
    """The class's name and its checked fields."""
    fields: tuple[Any, ...]
    match fit:
        case Stretch():
            fields = (_arguments.side_or_size("size", fit.size),)
        case Letterbox():
            fields = (
                _arguments.side_or_size("size", fit.size),
                _arguments.text("anchor", fit.anchor),
                _arguments.integer("stride", fit.stride),
                bool(fit.upscale),
            )
        case ShortSideCrop():
            fields = (
                _arguments.integer("short_side", fit.short_side),
                _arguments.side_or_size("crop", fit.crop),
                _arguments.text("rounding", fit.rounding),
            )
        case ExplicitFit():
            fields = (
                None if fit.resized is None else _arguments.size("resized", fit.resized),
                _arguments.rect("crop", fit.crop),
                _arguments.integers("padding", fit.padding, "left", "top", "right", "bottom"),
            )
        case _:
            raise TypeError(f"fit is {fit!r}; expected one of {', '.join(FITS)}")
    return next(name for name, kind in FITS.items() if isinstance(fit, kind)), *fields


FITS: dict[str, type[Fit]] = {kind.__name__: kind for kind in Fit.__args__}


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


def lower_normalization(normalization: Normalization) -> tuple[Any, ...]:
    """Before, mean and after, where the first and last are (whether it divides, values)."""
    if not isinstance(normalization, Normalization):
        raise TypeError(f"normalization is {normalization!r}; expected a twincv.Normalization")

    def step(divide: str, multiply: str) -> tuple[bool, tuple[float, ...]]:
        divisor, factor = getattr(normalization, divide), getattr(normalization, multiply)
        if divisor is None:
            return False, _arguments.channel_values(multiply, 1 if factor is None else factor)
        if factor is not None:
            raise ValueError(f"both {divide} and {multiply} are given; expected one of them")
        return True, _arguments.channel_values(divide, divisor)

    mean = _arguments.channel_values("mean", normalization.mean)
    return step("divisor", "factor"), mean, step("std", "scale")


class Placement(NamedTuple):
    """Where one image landed in a tensor. Rectangles are (x, y, width, height)."""

    source: Rect
    """The part of the image that was used."""
    resized: Rect
    """That part after resizing, in tensor pixels. A crop makes it overhang the tensor."""
    content: Rect
    """The tensor pixels that come from the image. All others are padding."""
    scale: tuple[float, float]
    """Tensor pixels per source pixel, across and down."""

    def to_source(self, coordinates: Any) -> NDArray[np.float32]:
        """Maps points (..., 2) or boxes (..., 4) from the tensor to the image, and clips them."""
        points = np.array(np.asarray(coordinates), np.float32, order="C")
        if points.size and points.shape[-1:] not in ((2,), (4,)):
            raise ValueError(f"coordinates has shape {points.shape}; expected (..., 2) or (..., 4)")
        _core.to_source(self, _core.address(points), points.size // 2)
        return points
