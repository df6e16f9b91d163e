"""Brings matrices, maps and lists of crops to the one form of each that the extension takes."""

import math
from typing import Any, NamedTuple

import numpy as np

from twincv import _arrays

_METHODS: dict[tuple[int, ...], str] = {
    (5,): "crop_rotated",
    (4, 2): "crop_quads",
    (2, 3): "crop_affine",
    (3, 3): "crop_perspective",
}


class Matrices(NamedTuple):
    values: Any  # Dense, aligned float64 on the host.
    perspective: bool
    inverse: bool


class Maps(NamedTuple):
    parts: tuple[Any, ...]  # Images of x and y, or of x and then of y.
    kind: str
    interpolation: str
    align_corners: bool


class Crops(NamedTuple):
    """On the host for a checked list. Otherwise they are rows of int32, wherever they were."""

    indirect: bool
    shapes: Any
    frames: Any
    counts: Any
    shares: int | None  # Without indices: how many frames there must be.


def matrices(given: Any, perspective: bool, inverse: bool) -> Matrices:
    values = np.asarray(_arrays.to_numpy("matrix", given), np.float64)
    shape = (3 if perspective else 2, 3)
    if not perspective and values.shape[-2:] == (3, 3) and (values[..., 2, :] == (0, 0, 1)).all():
        values = values[..., :2, :]
    if values.shape == (0,):
        values = values.reshape(0, *shape)
    if values.shape[-2:] != shape or values.ndim > 3:
        other = {(3, 3): "warp_perspective", (2, 3): "warp_affine"}.get(values.shape[-2:])
        raise ValueError(
            f"matrix has shape {values.shape}; expected {shape}, or one for each image"
            + (f" ({other} takes this shape)" if other and values.ndim <= 3 else "")
        )
    return Matrices(values.copy(), perspective, inverse)


def _map_part(given: Any, paired: bool) -> Any:
    if isinstance(given, list):
        return [_map_part(each, paired) for each in given]
    _, data, _, _, shape, _, dtype, _ = _arrays.describe("map", given, False)
    if dtype != "float32":
        raise TypeError(f"map has dtype {dtype}; expected float32")
    if (shape[-1:] != (2,) or len(shape) not in (3, 4)) if paired else len(shape) not in (2, 3):
        raise ValueError(
            f"map has shape {shape}; expected (H, W, 2) or a tuple of two (H, W), "
            "with or without a batch axis"
        )
    return data if paired else data[..., None]


def maps(given: Any, kind: str, interpolation: str, align_corners: bool) -> Maps:
    if isinstance(given, tuple) and len(given) != 2:
        raise ValueError(f"map is a tuple of {len(given)}; expected (x, y), or a list of maps")
    parts = given if isinstance(given, tuple) else (given,)
    return Maps(
        tuple(_map_part(part, len(parts) == 1) for part in parts),
        kind,
        interpolation,
        align_corners,
    )


def _integers(name: str, given: Any, length: int, on_host: bool) -> Any:
    if on_host:
        given = _arrays.to_numpy(name, given)
    framework, data, _, _, shape, _, dtype, _ = _arrays.numbers(name, given)
    if "int" not in dtype and length > 0:
        raise TypeError(f"{name} has dtype {dtype}; expected integers")
    if math.prod(shape) != length:
        raise ValueError(f"{name} has shape {shape}; expected ({length},)")
    data = data.reshape(1, length)
    if dtype in ("int64", "uint64"):  # What does not fit must not wrap into range.
        data = data.clip(-1 if dtype == "int64" else 0, 2**31 - 1)
    return framework.cast(data, "int32")


def _join(name: str, lists: Any, tail: tuple[int, ...], dtype: str) -> Crops:
    """A list of crops for each frame, of any lengths."""
    parts = [np.asarray(_arrays.to_numpy(name, each), dtype) for each in lists]
    for part in parts:
        if len(part) and part.shape[1:] != tail:
            sides = ", ".join(map(str, tail))
            raise ValueError(f"{name} holds an array of shape {part.shape}; expected (N, {sides})")
    shapes = np.concatenate([part.reshape(len(part), math.prod(tail)) for part in parts])
    frames = np.repeat(np.arange(len(parts), dtype=np.int32), list(map(len, parts)))
    return Crops(False, np.ascontiguousarray(shapes), frames, None, len(parts))


def crops(
    matrix_rows: int, given: Any, indices: Any, counts: Any, frames: Any, stream: Any
) -> Crops:
    """`matrix_rows` is 0 for boxes."""
    name, dtype = ("matrices", "float64") if matrix_rows else ("boxes", "float32")
    tail = (matrix_rows, 3) if matrix_rows else (4,)
    if _arrays.is_ragged(given, 1 + len(tail)):
        if indices is not None or counts is not None:
            raise ValueError(f"{name} has a list for each frame, so expected no indices or counts")
        return _join(name, given, tail, dtype)
    description = framework, data, device, _, shape, *_ = _arrays.numbers(name, given)
    front = shape if shape == (0,) else shape[: -len(tail)]
    if shape != (0,) and (shape[len(front) :] != tail or len(front) not in (1, 2)):
        sides = ", ".join(map(str, tail))
        other = _METHODS.get(shape[-2:]) or _METHODS.get(shape[-1:])
        raise ValueError(
            f"{name} has shape {shape}; expected (N, {sides}) or (frames, N, {sides})"
            + (f" ({other} takes this shape)" if other else "")
        )
    if indices is not None and len(front) == 2:
        raise ValueError(f"{name} has an axis for frames, so expected no indices")
    capacity = math.prod(front)
    shares = front[0] if len(front) == 2 else 1 if indices is None and capacity > 0 else None
    on_host = device == _arrays.HOST
    with _arrays.on_stream(stream, description, indices, counts, leader=_arrays.first_of(frames)):
        shapes = framework.cast(data, dtype).reshape(capacity, math.prod(tail))
        if indices is not None:
            indices = _integers("indices", indices, capacity, on_host)
        if counts is not None:
            counts = _integers("counts", counts, 1 if shares is None else shares, on_host)
    if not on_host or counts is not None:
        return Crops(True, framework.view(shapes, "int32"), indices, counts, shares)
    if indices is None:
        indices = np.arange(capacity, dtype=np.int32) // max(front[-1], 1)
    return Crops(
        False, np.require(framework.to_numpy(shapes), dtype, ["C", "A"]), indices, None, shares
    )
