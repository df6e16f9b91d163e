"""From the shapes that images have in Python to the library's views."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from twincv import _arrays, _core
from twincv._arrays import Array, Shape
from twincv._call import Call

if TYPE_CHECKING:
    from twincv._core import Batch, Tensor, View

_CHANNELS = {"gray": 1, "rgb": 3, "bgr": 3, "rgba": 4, "bgra": 4}
_BY_CHANNELS = {"rgb": {1: "gray", 3: "rgb", 4: "rgba"}, "bgr": {1: "gray", 3: "bgr", 4: "bgra"}}
_IMAGE_DTYPES = ("uint8",)


class Frames:
    """One image, or `count` of one size, in arrays that have the shapes their format needs."""

    __slots__ = ("arrays", "count", "format", "height", "width")

    arrays: list[Array]
    count: int | None
    format: str
    width: int
    height: int

    def row_axes(self, array: Array) -> int:
        """How many of an array's last axes make a row."""
        return len(array.shape) - (1 if self.count is None else 2)

    def planes(self, arrays: list[Array]) -> tuple[int, ...]:
        """The address and pitch of each plane of the first image."""
        rows = 0 if self.count is None else 1
        planes: tuple[int, ...] = ()
        for array in arrays:
            planes += array.address, array.strides[rows]
        return planes

    def view(self, arrays: list[Array]) -> "View":
        """For `arrays` of the same shapes, in the backend's memory."""
        return self.width, self.height, self.format, arrays[0].dtype, self.planes(arrays)


class Packed(Frames):
    """(H, W), (H, W, C) or (N, H, W, C). Without a `format`, the channels and `order` give it."""

    __slots__ = ()

    def __init__(self, name: str, array: Array, format: str | None, order: str = "rgb") -> None:
        shape = array.shape
        if not 2 <= len(shape) <= 4:
            raise ValueError(
                f"{name} has shape {shape}; expected (H, W), (H, W, C) or (N, H, W, C)"
            )
        self.arrays = [array]
        self.count = shape[0] if len(shape) == 4 else None
        self.height, self.width, channels = (*shape, 1)[len(shape) // 4 :][:3]
        if array.framework is _arrays.PILLOW:  # Its mode knows the channels.
            format, order = None, "bgr" if format in ("bgr", "bgra") else "rgb"
        if format is None:
            if channels not in _BY_CHANNELS[order]:
                raise ValueError(
                    f"{name} has shape {shape}; expected 1, 3 or 4 channels in the last axis of "
                    "(H, W, C) or (N, H, W, C)"
                )
            format = _BY_CHANNELS[order][channels]
        elif channels != _CHANNELS[format]:
            raise ValueError(
                f'{name} has shape {shape}; expected (H, W, {_CHANNELS[format]}) for "{format}"'
            )
        self.format = format


class SemiPlanar(Frames):
    """NV12 or NV21: ([N,] H * 3 / 2, W), or a tuple of luma and of chroma pairs."""

    __slots__ = ()

    def __init__(self, name: str, arrays: list[Array], format: str) -> None:
        self.arrays, self.format = arrays, format
        shapes = [array.shape for array in arrays]
        luma = shapes[0][:-1] if len(shapes[0]) > 2 and shapes[0][-1] == 1 else shapes[0]
        if len(luma) in (2, 3):
            *leading, rows, self.width = luma
            self.count = leading[0] if leading else None
            self.height = rows * 2 // 3 if len(arrays) == 1 else rows
            half = *leading, (self.height + 1) // 2
            pairs = (self.width + 1) // 2
            if len(arrays) == 1 and self.height + half[-1] == rows and self.width % 2 == 0:
                return
            if shapes[1:] in ([(*half, pairs, 2)], [(*half, 2 * pairs)]):
                return
        raise ValueError(
            f'{name} has shape {", ".join(map(str, shapes))}; for "{format}" expected '
            "(H * 3 / 2, W) with an even W, or a tuple of (H, W) and (H / 2, W / 2, 2), rounded up"
        )

    def planes(self, arrays: list[Array]) -> tuple[int, ...]:
        planes = super().planes(arrays)
        if len(arrays) == 1:
            planes += planes[0] + self.height * planes[1], planes[1]
        return planes


def _frames(name: str, value: Any, format: str | None, order: str) -> Frames:
    frames: Frames
    if format is None or format in _CHANNELS:
        frames = Packed(name, _arrays.wrap(name, value), format, order)
    else:
        planes = value if isinstance(value, tuple) and value else (value,)
        frames = SemiPlanar(name, [_arrays.wrap(name, plane) for plane in planes], format)
    for array in frames.arrays:
        if array.dtype not in _IMAGE_DTYPES:
            raise TypeError(f"{name} has dtype {array.dtype}; expected {', '.join(_IMAGE_DTYPES)}")
    limit = _core.MAX_SIDE
    if (
        not (0 < frames.width <= limit and 0 < frames.height <= limit)
        or (frames.count or 0) > limit
    ):
        raise ValueError(
            f"{name} has shape {frames.arrays[0].shape}; "
            f"expected sides from 1, and sides and batches up to {limit}"
        )
    return frames


def parse(
    name: str, value: Any, format: str | None, order: str = "rgb"
) -> tuple[list[Frames], bool]:
    """The frames in an argument, and whether it is a list of them."""
    has_planes = format is not None and format not in _CHANNELS
    if not isinstance(value, list) and (has_planes or not isinstance(value, tuple)):
        return [_frames(name, value, format, order)], False
    listed = [_frames(f"{name}[{i}]", each, format, order) for i, each in enumerate(value)]
    for i, frames in enumerate(listed):
        if frames.count is not None:
            raise ValueError(f"{name}[{i}] has shape {frames.arrays[0].shape}; expected one image")
    return listed, True


def arrays_of(listed: Sequence[Frames]) -> list[Array]:
    return [array for frames in listed for array in frames.arrays]


def batch(listed: Sequence[Frames], placed: list[list[Array]]) -> "Batch":
    """`placed` has each one's arrays in the backend's memory."""
    views = [frames.view(arrays) for frames, arrays in zip(listed, placed, strict=True)]
    if not listed or (count := listed[0].count) is None:
        return views, -1, 0
    pitches = [array.strides[0] for array in placed[0]]
    if len(set(pitches)) == 1:
        return views, count, pitches[0]
    # Planes that step differently from image to image need a view each.
    *head, planes = views[0]
    steps = [step for pitch in pitches for step in (pitch, 0)]
    moved = (
        tuple(at + i * step for at, step in zip(planes, steps, strict=True)) for i in range(count)
    )
    return [(*head, each) for each in moved], -1, 0  # type: ignore[misc]


def inputs(call: Call, listed: Sequence[Frames]) -> "Batch":
    placed = [[call.input(array, each.row_axes(array)) for array in each.arrays] for each in listed]
    return batch(listed, placed)


def tensor(array: Array, layout: str) -> "Tensor":
    """An array with the layout's four axes, or without the first."""
    missing: Shape = (1,) * (4 - len(array.shape))
    return array.address, array.dtype, layout, missing + array.shape, missing + array.strides
