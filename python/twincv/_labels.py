"""Masks of types that images lack, such as int64 and bool. A nearest resize moves their bits."""

import math
from collections.abc import Callable
from typing import Any

from twincv import _arrays, _core
from twincv._frameworks import dtype_name

NEAREST = {name for name in _core.interpolations() if "nearest" in name}

# The type of image whose channels carry each value.
_CARRIERS = dict.fromkeys(["bool", "int8"], "uint8")
_CARRIERS |= dict.fromkeys(["bfloat16", "int32", "uint32", "int64", "uint64"], "int16")


def need_carrying(images: Any) -> bool:
    dtype = getattr(_arrays.first_of(images), "dtype", None)
    return dtype is not None and dtype_name(dtype) in _CARRIERS


def resize(mask: Any, layout: str, operation: Callable[[Any, str], Any], stream: Any) -> Any:
    """`operation` resizes a batch of images, in the layout that it is given."""
    description = framework, data, _, _, shape, _, dtype, _ = _arrays.describe("image", mask, False)
    if not 2 <= len(shape) <= 4 or dtype not in _CARRIERS:
        return operation(mask, layout)
    has_channels_last = len(shape) > 2 and _core.has_channels_last(shape, layout)
    with _arrays.on_stream(stream, description):
        planes = framework.dense(framework.channels_first(data) if has_channels_last else data)
        *front, height, width = planes.shape
        carried = framework.view(
            planes.reshape(math.prod(front), height, width, 1), _CARRIERS[dtype]
        )
        resized = framework.view(operation(carried, "hwc"), dtype)
        resized = resized.reshape(*front, *resized.shape[1:3])
        return (
            framework.dense(resized.swapaxes(-3, -2).swapaxes(-2, -1))
            if has_channels_last
            else resized
        )
