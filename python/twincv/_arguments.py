"""Checks of plain arguments. The library checks their ranges and how they combine."""

import operator
from typing import Any

import numpy as np

from twincv import _core


def integer(name: str, value: Any) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} is {value!r}; expected an integer") from None
    if not -(2**31) <= number < 2**31:
        raise ValueError(f"{name} is {number}; expected at most {_core.MAX_SIDE} in magnitude")
    return number


def integers(name: str, values: Any, *fields: str) -> tuple[int, ...]:
    """A tuple with an integer for each of `fields`."""
    sized = hasattr(values, "__len__")
    if not sized or len(values) != len(fields):
        error = ValueError if sized else TypeError
        raise error(f"{name} is {values!r}; expected ({', '.join(fields)})")
    return tuple([integer(name, value) for value in values])


def size(name: str, value: Any) -> tuple[int, int]:
    width, height = integers(name, value, "width", "height")
    if not (0 < width <= _core.MAX_SIDE and 0 < height <= _core.MAX_SIDE):
        raise ValueError(f"{name} is {value!r}; expected sides from 1 to {_core.MAX_SIDE}")
    return width, height


def side_or_size(name: str, value: Any) -> tuple[int, int]:
    return size(name, value if hasattr(value, "__len__") else (value, value))


def rect(name: str, value: Any) -> tuple[int, ...] | None:
    return None if value is None else integers(name, value, "x", "y", "width", "height")


def channel_values(name: str, values: Any) -> tuple[float, ...]:
    array = np.asarray(values.tolist() if hasattr(values, "tolist") else values)
    if array.dtype.kind not in "iuf" or array.size not in (1, max(array.shape, default=1)):
        raise TypeError(f"{name} is {values!r}; expected a number, or one for each channel")
    return tuple(map(float, array.flat))


def text(name: str, value: Any) -> str:
    if not isinstance(value, str):
        raise TypeError(f"{name} is {value!r}; expected a name, as a string")
    return value


def usual_name(kind: str, value: Any) -> str:
    """The usual spelling of a "format", "layout", "interpolation" or "dtype"."""
    return _core.usual_name(kind, text(kind, value))


def dtype_name(value: Any) -> str:
    """From a name, or a type of NumPy's or PyTorch's."""
    name = np.dtype(value).name if isinstance(value, type) else str(value)
    return usual_name("dtype", name.removeprefix("torch."))
