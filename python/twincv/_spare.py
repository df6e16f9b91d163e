"""Host memory for the results of processors, which is used again once they have been dropped.

The system's allocator gives such large blocks back, and the next call then spends up to half its
time on page faults.
"""

import math
from typing import Any

import numpy as np

_LEAST_BYTES = 1 << 20
_KEPT_BYTES = 256 << 20

# By id, the oldest first. Each operation on it is atomic, as a finalizer demands.
_SPARE: dict[int, Any] = {}


class _Lease:
    """The base of a result and of all its views."""

    def __init__(self, block: Any, shape: tuple[int, ...], dtype: Any) -> None:
        self._block = block
        self.__array_interface__ = {
            "data": (block.ctypes.data, False),
            "shape": shape,
            "typestr": dtype.str,
            "version": 3,
        }

    def __del__(self, spare: dict[int, Any] = _SPARE, limit: int = _KEPT_BYTES) -> None:
        if self._block.size > limit:
            return
        spare[id(self._block)] = self._block
        kept = 0
        for key, block in reversed(spare.copy().items()):
            if (kept := kept + block.size) > limit:
                spare.pop(key, None)


def empty(shape: tuple[int, ...], name: str) -> Any:
    dtype = np.dtype(name)
    size = math.prod(shape) * dtype.itemsize
    if size < _LEAST_BYTES:
        return np.empty(shape, dtype)
    for key, block in reversed(_SPARE.copy().items()):
        if size <= block.size <= size * 1.5 and _SPARE.pop(key, None) is block:
            return np.asarray(_Lease(block, shape, dtype))
    return np.asarray(_Lease(np.empty(size, np.uint8), shape, dtype))
