"""Another pipeline's result for one image, in the form in which it is compared."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from twincv import _arrays

_TYPES = "uint8", "int8", "uint16", "int16", "int32", "float16", "bfloat16", "float32"


class Planes(NamedTuple):
    values: NDArray[np.float32]  # (C, H, W), dense.
    given_dtype: str
    layout: str

    @property
    def dtype(self) -> str:
        """The nearest that a plan has."""
        if self.given_dtype in _TYPES:
            return self.given_dtype
        return "float32" if self.given_dtype.startswith("float") else "int32"

    @property
    def size(self) -> tuple[int, int]:
        return self.values.shape[2], self.values.shape[1]

    def equals(self, other: "Planes") -> bool:
        return np.array_equal(self.values.view(np.uint32), other.values.view(np.uint32))


def planes_of(name: str, value: Any, layout: str | None = None) -> Planes:
    """Without a `layout`, an axis of 1 or 3 is taken for the channels, the last one first."""
    dtype = _arrays.numbers(name, value)[6]
    array = np.asarray(_arrays.to_numpy(name, value))
    shape = array.shape
    if array.ndim == 4 and len(array) == 1:
        array = array[0]
    if array.ndim == 2:
        array, layout = array[None], "nchw"
    if layout is None and array.ndim == 3:
        layout = "nhwc" if array.shape[-1] in (1, 3) else "nchw"
    if layout == "nhwc" and array.ndim == 3:
        array = array.transpose(2, 0, 1)
    if layout is None or array.ndim != 3 or len(array) not in (1, 3) or array.size == 0:
        raise ValueError(f"{name} has shape {shape}; expected one image of 1 or 3 channels")
    return Planes(np.ascontiguousarray(array, np.float32), dtype, layout)
