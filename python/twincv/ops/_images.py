"""The operators of the single operations. A `layout` of None is the function's default."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from twincv import _core, _operations, _warps
from twincv._options import Normalization
from twincv._warnings import HWC
from twincv.ops._shapes import encoding_of, frames_of, resized

Values = Sequence[float]


@torch.library.custom_op("twincv::resize", mutates_args=())
def resize(
    image: Tensor,
    size: Sequence[int] | None,
    scale: Values | None,
    interpolation: str,
    layout: str | None,
) -> Tensor:
    given: dict[str, Any] = {"size": size and tuple(size), "scale": scale, "layout": layout or HWC}
    return _operations.resize(image, interpolation=interpolation, **given).contiguous()


@resize.register_fake
def _(
    image: Tensor,
    size: Sequence[int] | None,
    scale: Values | None,
    interpolation: str,
    layout: str | None,
) -> Tensor:
    if size is None and scale is not None:
        is_planar = image.ndim == 2 or not _core.has_channels_last((3, 3, 3), layout or HWC)
        height, width = image.shape[-2:] if is_planar else image.shape[-3:-1]
        size = _core.scaled_size((int(width), int(height)), scale)
    if size is None:
        raise TypeError("size and scale are None; expected one of them")
    return resized(image, size, layout)


@torch.library.custom_op("twincv::warp", mutates_args=())
def warp(
    image: Tensor,
    matrix: Tensor,
    perspective: bool,
    size: Sequence[int],
    interpolation: str,
    border: str,
    border_value: Values,
    inverse: bool,
    layout: str | None,
) -> Tensor:
    function = _warps.warp_perspective if perspective else _warps.warp_affine
    options = interpolation, border, border_value, inverse
    return function(image, matrix, (size[0], size[1]), *options, layout=layout or HWC).contiguous()


@warp.register_fake
def _(
    image: Tensor, matrix: Tensor, perspective: bool, size: Sequence[int], *options: Any
) -> Tensor:
    return resized(image, size, options[-1])


@torch.library.custom_op("twincv::remap", mutates_args=())
def remap(
    image: Tensor,
    map: Tensor,
    size: Sequence[int],
    interpolation: str,
    border: str,
    border_value: Values,
    map_kind: str,
    map_interpolation: str,
    align_corners: bool,
    layout: str | None,
) -> Tensor:
    options = interpolation, border, border_value, map_kind, map_interpolation, align_corners
    return _warps.remap(image, map, *options, (size[0], size[1]), layout=layout or HWC).contiguous()


@remap.register_fake
def _(image: Tensor, map: Tensor, size: Sequence[int], *options: Any) -> Tensor:
    return resized(image, size, options[-1])


@torch.library.custom_op("twincv::convert_color", mutates_args=())
def convert_color(
    image: Tensor,
    source: str,
    destination: str,
    encoding: str,
    chroma: str,
    dtype: str | None,
    background: Values | None,
) -> Tensor:
    options: dict[str, Any] = {
        "chroma": chroma,
        "dtype": dtype,
        "background": background,
    } | encoding_of(encoding)
    return _operations.convert_color(image, source, destination, **options)


@convert_color.register_fake
def _(
    image: Tensor,
    source: str,
    destination: str,
    encoding: str,
    chroma: str,
    dtype: str | None,
    background: Values | None,
) -> Tensor:
    batch, width, height = frames_of(image.shape, source)
    name = _core.format_name(destination)
    if name == "gray":
        axes = [height, width, 1] if batch else [height, width]
    elif name in ("rgb", "bgr", "rgba", "bgra"):
        axes = [height, width, len(name)]
    else:
        torch._check(
            (width % 2 == 0) & (height % 2 == 0), lambda: "YUV in a graph needs even sides"
        )
        axes = [height * 3 // 2, width]
    has_ten_bits = _core.format_name(source).endswith("10")
    own = torch.uint8 if has_ten_bits else image.dtype
    return image.new_empty([*batch, *axes], dtype=getattr(torch, dtype) if dtype else own)


@torch.library.custom_op("twincv::convert_tensor", mutates_args=())
def convert_tensor(
    tensor: Tensor,
    source_layout: str,
    layout: str,
    dtype: str | None,
    crop: Sequence[int] | None,
    channels: Sequence[int] | None,
    mean_image: Tensor | None,
    mean: Values,
    std: Values | None,
    divisor: Values | None,
    factor: Values | None,
    scale: Values | None,
) -> Tensor:
    normalization = Normalization(mean, std, divisor, factor, scale)
    options: dict[str, Any] = {
        "crop": crop and tuple(crop),
        "channels": channels,
        "mean_image": mean_image,
    }
    return _operations.convert_tensor(
        tensor, source_layout, layout, dtype, normalization=normalization, **options
    )


@convert_tensor.register_fake
def _(
    tensor: Tensor,
    source_layout: str,
    layout: str,
    dtype: str | None,
    crop: Sequence[int] | None,
    channels: Sequence[int] | None,
    *values: Any,
) -> Tensor:
    was_last, is_last = (
        _core.has_channels_last((3, 3, 3), each) for each in (source_layout, layout)
    )
    shape = list(tensor.shape)
    own = 1 if len(shape) == 2 else shape.pop(-1 if was_last else -3)
    count = len(channels) if channels else own
    sides = [crop[3], crop[2]] if crop else shape[-2:]
    axes = [*sides, count] if is_last else [count, *sides]
    if tensor.ndim == 2 and was_last == is_last and count == 1:
        axes = sides
    return tensor.new_empty(shape[:-2] + axes, dtype=getattr(torch, dtype) if dtype else None)
