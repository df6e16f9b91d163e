"""A model's maps, such as logits or prototypes, and where the frames lie in them."""

from typing import Any, NamedTuple

import numpy as np

from twincv import _arrays, _heads
from twincv._options import Size, list_placements

_KEYS = "logits", "predicted_depth", "out"


class Maps(NamedTuple):
    values: Any  # Four axes.
    channels_last: bool
    channels: int
    placements: list[Any]
    tensor_size: Size

    @property
    def images(self) -> int:
        return int(self.values.shape[0])

    def sizes(self) -> list[Size]:
        """Of the results."""
        if not self.placements:
            return [self.tensor_size] * self.images
        sizes = [(int(source[2]), int(source[3])) for source, _, _ in self.placements]
        return [size if size == (0, 0) else pair("a placement's source", size) for size in sizes]


def pair(name: str, size: Any) -> Size:
    if (
        type(size) is tuple
        and len(size) == 2
        and all(type(n) is int and 0 < n <= 1 << 20 for n in size)
    ):
        return size
    sides = np.asarray(_arrays.to_numpy(name, size))
    if (
        sides.shape not in ((), (2,))
        or (sides != sides.round()).any()
        or not ((sides > 0) & (sides <= 1 << 20)).all()
    ):
        raise ValueError(f"{name} is {size!r}; expected (width, height), from 1 to {1 << 20}")
    width, height = np.broadcast_to(sides, 2)
    return int(width), int(height)


def _have_one_shape(small: Size, large: Size) -> bool:
    """Whether their aspect ratios agree, but for one pixel of the first."""
    return abs(small[0] * large[1] - small[1] * large[0]) <= max(large)


def _guess_tensor(placements: list[Any], size: Size) -> Size:
    """The smallest that holds the images with no less padding after them than before."""
    width, height = (
        max(2 * int(content[axis]) + int(content[2 + axis]) for _, _, content in placements)
        for axis in (0, 1)
    )
    stride = round(max(width / size[0], height / size[1]))
    spare = stride * size[0] - width, stride * size[1] - height
    if 0 <= min(spare) <= 1:
        return stride * size[0], stride * size[1]
    if _have_one_shape(size, (width, height)):
        return width, height
    raise ValueError(
        "the placements do not tell the size of the model's input; expected a tensor_size"
    )


def _unwrap(outputs: Any) -> Any:
    while isinstance(outputs, list | tuple) and len(outputs) == 1:
        outputs = outputs[0]
    named = None if hasattr(outputs, "shape") else _heads.field_of(outputs, *_KEYS)
    return outputs if named is None else named


def read(name: str, outputs: Any, layout: str, placements: Any, tensor_size: Any) -> Maps:
    """Those named "maps" have one channel, which needs no axis."""
    values = _heads.as_array(name, _unwrap(outputs))
    shape = tuple(values.shape)
    if str(layout).lower() not in ("nchw", "nhwc", "chw", "hwc"):
        raise ValueError(f'layout is {layout!r}; expected "nchw" or "nhwc"')
    is_last = layout.lower().endswith("c")
    if name == "maps" and len(shape) in (2, 3):
        values, is_last = (values[None, None] if len(shape) == 2 else values[:, None]), False
    elif len(shape) == 3:
        values = values[None]
    elif len(shape) != 4:
        raise ValueError(
            f"{name} has shape {shape}; expected (B, C, H, W), or (C, H, W) for one image"
        )
    sides = tuple(values.shape[1:])
    channels, size = (sides[2], sides[1::-1]) if is_last else (sides[0], sides[:0:-1])
    if 0 in sides:
        raise ValueError(f"{name} has shape {shape}; expected at least one pixel and one channel")
    listed = [] if placements is None else list_placements(placements)
    if placements is not None and len(listed) != values.shape[0]:
        raise ValueError(
            f"placements has {len(listed)} entries; expected one for each of {values.shape[0]} "
            f"images in {name} of shape {shape}"
        )

    tensor = getattr(listed[0], "tensor_size", None) if listed else None
    if tensor_size is not None:
        tensor = pair("tensor_size", tensor_size)
    other = sides[:0:-1] if is_last else sides[1::-1]
    if (
        tensor is not None
        and not _have_one_shape(size, tensor)
        and min(other) > 1
        and _have_one_shape(other, tensor)
    ):
        raise ValueError(
            f"{name} has shape {shape}, for a tensor of {tensor[0]}x{tensor[1]}; "
            f"it looks like {'nchw' if is_last else 'nhwc'}"
        )
    if tensor is None:
        # Prototypes have a stride of 4 in all of Ultralytics' models.
        stride = 4 if name == "prototypes" else 1
        tensor = _guess_tensor(listed, size) if listed else (stride * size[0], stride * size[1])
    strides = values.stride() if hasattr(values, "stride") else values.strides
    if not is_last and channels > 1 and abs(strides[1]) < abs(strides[3]):  # channels_last
        values, is_last = values.swapaxes(1, 2).swapaxes(2, 3), True
    return Maps(values, is_last, channels, listed, tensor)
