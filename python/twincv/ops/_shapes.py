"""What shape functions know of images. Any length may be symbolic."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch

from twincv import _core
from twincv._warnings import BT601, HWC, LIMITED, OPENCV


class Frames(NamedTuple):
    batch: tuple[Any, ...]  # Empty for one image.
    width: Any
    height: Any


@torch.compiler.assume_constant_result
def _own_name(format: str | None) -> str:
    return _core.format_name(format or "rgb")


def frames_of(shape: Sequence[Any], format: str | None) -> Frames:
    name = _own_name(format)
    rows_for_two = {"i422": 4, "i210": 4, "i444": 6, "i410": 6}.get(name)
    if name in ("nv12", "nv21", "p010", "i420", "yv12", "i010"):
        rows_for_two = 3
    if len(shape) not in (2, 3, 4):
        raise ValueError(f"an image has shape {tuple(shape)}; expected 2 to 4 axes")
    if name.endswith("planar") or (rows_for_two == 6 and len(shape) > 2):
        return Frames(tuple(shape[:-3]), shape[-1], shape[-2])
    if rows_for_two:
        return Frames(tuple(shape[:-2]), shape[-1], shape[-2] * 2 // rows_for_two)
    rows = 1 if len(shape) == 4 else 0
    return Frames(tuple(shape[:rows]), shape[rows + 1], shape[rows])


def resized(image: torch.Tensor, size: Sequence[Any], layout: str | None) -> torch.Tensor:
    shape = list(image.shape)
    is_planar = len(shape) == 2 or not _core.has_channels_last((3, 3, 3), layout or HWC)
    rows = len(shape) - (2 if is_planar else 3)
    shape[rows : rows + 2] = size[1], size[0]
    return image.new_empty(shape)


def encoding_of(names: str) -> dict[str, Any]:
    """An operator has the matrix, the range and the converter as one text, or "" by default."""
    values = names.split() or (BT601, LIMITED, OPENCV)
    return dict(zip(("matrix", "range", "converter"), values, strict=True))
