"""Sampling at computed positions."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from twincv import _core, _pillow, _positions, _tracing
from twincv._options import Size, Values
from twincv._warnings import HWC


def _sizes(size: Any) -> list[Any]:
    several = isinstance(size, list | tuple) and len(size) > 0 and hasattr(size[0], "__len__")
    return list(size) if several else [size]


def _warp(
    image: Any,
    positions: Any,
    sizes: list[Any],
    interpolation: str,
    border: str,
    border_value: Values,
    layout: str,
    out: Any,
    *where: Any,
) -> Any:
    options = positions, sizes, interpolation, border, border_value, layout
    if type(image) is np.ndarray or not _pillow.has_modes(image):
        return _core.warp(image, *options, out, *where)
    images = list(image) if isinstance(image, list | tuple) else [image]
    are_labels = all(_pillow.is_image(each) and each.mode == "P" for each in images)
    if not are_labels or str(interpolation).lower() != "nearest" or np.size(border_value) != 1:
        return _core.warp(image, *options, out, *where)
    if out is not None or where[-1] is not None:
        indices = [np.asarray(each) for each in images]
        return _core.warp(indices[0] if _pillow.is_image(image) else indices, *options, out, *where)
    warped = _core.warp([np.asarray(each) for each in images], *options, None, *where)
    results = [_pillow.like(each, [plane]) for each, plane in zip(images, warped, strict=True)]
    return results[0] if _pillow.is_image(image) else results


def _by_matrix(
    image: Any, matrix: Any, perspective: bool, size: Any, options: Any, inverse: bool, *where: Any
) -> Any:
    if type(image) is not np.ndarray and _tracing.is_traced(image):
        traced = _tracing.calls().warp(image, matrix, perspective, size, options, inverse, *where)
        if traced is not None:
            return traced
    return _warp(
        image, _positions.matrices(matrix, perspective, inverse), _sizes(size), *options, *where
    )


def warp_affine(
    image: Any,
    matrix: Any,
    size: Size | Sequence[Size],
    interpolation: str = "linear",
    border: str = "constant",
    border_value: Values = 0,
    inverse: bool = False,
    *,
    layout: str = HWC,
    out: Any = None,
    stream: Any = None,
    backend: str | None = None,
    device: Any = None,
) -> Any:
    """Moves pixels by a 2x3 matrix, as cv2.warpAffine does.

    Args:
        image: As for `resize`. With "nearest" and one border value, a Pillow image of mode P keeps
            its indices and its palette.
        matrix: One for all images or one for each. It is read on the host.
        size: The result's (width, height), or one for each image of a list.
        interpolation: "nearest", "linear", "cubic", "catmull_rom" or "lanczos4".
        border: "constant", "replicate", "reflect", "reflect101", "wrap", or "transparent", where
            outside taps take the value that `out` has.
        border_value: For "constant": one for all channels, or one for each.
        inverse: Whether the matrix leads from the result to the image.
    """
    options = interpolation, border, border_value, layout
    return _by_matrix(image, matrix, False, size, options, inverse, out, stream, backend, device)


def warp_perspective(
    image: Any,
    matrix: Any,
    size: Size | Sequence[Size],
    interpolation: str = "linear",
    border: str = "constant",
    border_value: Values = 0,
    inverse: bool = False,
    *,
    layout: str = HWC,
    out: Any = None,
    stream: Any = None,
    backend: str | None = None,
    device: Any = None,
) -> Any:
    """`warp_affine` with a 3x3 matrix, as cv2.warpPerspective."""
    options = interpolation, border, border_value, layout
    return _by_matrix(image, matrix, True, size, options, inverse, out, stream, backend, device)


def remap(
    image: Any,
    map: Any,
    interpolation: str = "linear",
    border: str = "constant",
    border_value: Values = 0,
    map_kind: str = "absolute",
    map_interpolation: str = "nearest",
    align_corners: bool = False,
    size: Size | Sequence[Size] | None = None,
    *,
    layout: str = HWC,
    out: Any = None,
    stream: Any = None,
    backend: str | None = None,
    device: Any = None,
) -> Any:
    """Samples the image where a map says, as cv2.remap does. See also `warp_affine`.

    Args:
        map: float32 on the image's device: (H, W, 2) of x and y, or a tuple of two (H, W). With a
            batch axis, or as a list, there is one for each image.
        map_kind: "absolute" positions; "absolute_normalized" from -1 to 1, as for torch's
            grid_sample; or "relative_normalized" displacements, as shares of the image's size.
        map_interpolation: For a map of another size than the result: "nearest", "linear", "cubic"
            or "catmull_rom".
        align_corners: For the normalised kinds.
        size: By default the map's.
    """
    options = interpolation, border, border_value, layout
    map_options = map_kind, map_interpolation, align_corners
    if type(image) is not np.ndarray and _tracing.is_traced(image):
        given = map, size, options, map_options, out, stream, backend, device
        if (traced := _tracing.calls().remap(image, *given)) is not None:
            return traced
    maps = _positions.maps(map, *map_options)
    sizes = [] if size is None else _sizes(size)
    return _warp(image, maps, sizes, *options, out, stream, backend, device)
