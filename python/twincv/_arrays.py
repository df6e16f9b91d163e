"""Where each framework's arrays are in memory, and how to make more of them.

PyTorch and CuPy are asked directly. Their DLPack export takes longer than a small operation does,
and may order streams by events, which a graph capture does not allow.
"""

import sys
from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from typing import Any

import numpy as np

from twincv import _core

HOST = -1  # Any other device is a CUDA device's index.

Shape = tuple[int, ...]


def device_name(device: int) -> str:
    return "the CPU" if device == HOST else f"cuda:{device}"


class Array:
    """Memory that `data` keeps alive. Strides are in bytes."""

    __slots__ = (
        "address", "data", "device", "dtype", "framework", "itemsize", "shape", "strides",
    )  # fmt: skip

    def __init__(
        self,
        framework: "Framework",
        data: Any,
        device: int,
        address: int,
        shape: Shape,
        strides: Shape,
        itemsize: int,
    ) -> None:
        self.framework = framework
        self.data = data
        self.device = device
        self.address = address
        self.shape = shape
        self.strides = strides
        self.itemsize = itemsize
        self.dtype = _dtype_name(data.dtype)


@cache
def _dtype_name(dtype: Any) -> str:
    return str(dtype).removeprefix("torch.")


class Framework:
    """NumPy, and what the others have in common with it."""

    def wrap(self, data: Any) -> Array:
        return Array(self, data, HOST, _core.address(data), data.shape, data.strides, data.itemsize)

    def empty(self, shape: Shape, dtype: str, device: int) -> Array:
        return self.wrap(np.empty(shape, _numpy_dtype(dtype)))

    def dense(self, array: Array) -> Array:
        return self.wrap(np.ascontiguousarray(array.data))

    def is_writable(self, data: Any) -> bool:
        return bool(data.flags.writeable)

    def current_stream(self, device: int) -> int:
        return 0

    def scope(self, device: int, stream: int) -> AbstractContextManager[object]:
        """Within it, the framework allocates and copies on that stream."""
        return nullcontext()

    def result(self, data: Any, is_image: bool) -> Any:
        """What the caller gets for an array from `empty`."""
        return data


def _numpy_dtype(name: str) -> Any:
    try:
        return np.dtype(name)
    except TypeError:
        raise TypeError(f"NumPy has no {name}; expected PyTorch tensors, or ml_dtypes") from None


class _Pillow(Framework):
    def result(self, data: Any, is_image: bool) -> Any:
        has_mode = data.dtype == np.uint8 or (data.ndim == 2 and data.dtype in ("u2", "f4"))
        return sys.modules["PIL.Image"].fromarray(data) if is_image and has_mode else data


class _Torch(Framework):
    def wrap(self, data: Any) -> Array:
        if not (data.is_cpu or data.is_cuda) or data.layout != sys.modules["torch"].strided:
            raise ValueError(
                f"a tensor is on {data.device} with the layout {data.layout}; "
                "expected a strided one on the CPU or on CUDA"
            )
        size = data.element_size()
        strides = tuple([stride * size for stride in data.stride()])
        device = data.get_device()
        return Array(self, data, device, data.data_ptr(), tuple(data.shape), strides, size)

    def empty(self, shape: Shape, dtype: str, device: int) -> Array:
        torch = sys.modules["torch"]
        place = "cpu" if device == HOST else device
        return self.wrap(torch.empty(shape, dtype=getattr(torch, dtype), device=place))

    def dense(self, array: Array) -> Array:
        return self.wrap(array.data.detach().contiguous())

    def is_writable(self, data: Any) -> bool:
        return not data.requires_grad

    def current_stream(self, device: int) -> int:
        return int(sys.modules["torch"].cuda.current_stream(device).cuda_stream)

    def scope(self, device: int, stream: int) -> AbstractContextManager[object]:
        if stream == self.current_stream(device):
            return nullcontext()
        cuda = sys.modules["torch"].cuda
        chosen = cuda.ExternalStream(stream, device) if stream else cuda.default_stream(device)
        scope: AbstractContextManager[object] = cuda.stream(chosen)
        return scope


class _Cupy(Framework):
    def wrap(self, data: Any) -> Array:
        device = data.device.id
        return Array(self, data, device, data.data.ptr, data.shape, data.strides, data.itemsize)

    def empty(self, shape: Shape, dtype: str, device: int) -> Array:
        cupy = sys.modules["cupy"]
        with cupy.cuda.Device(device):
            return self.wrap(cupy.empty(shape, _numpy_dtype(dtype)))

    def dense(self, array: Array) -> Array:
        with array.data.device:
            return self.wrap(sys.modules["cupy"].ascontiguousarray(array.data))

    def is_writable(self, data: Any) -> bool:
        return True

    def current_stream(self, device: int) -> int:
        return int(sys.modules["cupy"].cuda.get_current_stream(device).ptr)

    def scope(self, device: int, stream: int) -> AbstractContextManager[object]:
        if stream == self.current_stream(device):
            return nullcontext()
        scope: AbstractContextManager[object] = sys.modules["cupy"].cuda.Stream.from_external(
            _StreamHandle(stream)
        )
        return scope


class _StreamHandle(int):
    def __cuda_stream__(self) -> tuple[int, int]:
        return 0, int(self)


NUMPY = Framework()
PILLOW = _Pillow()
_BY_CLASS = (("torch", "Tensor", _Torch()), ("cupy", "ndarray", _Cupy()))


def _is_instance(value: object, module: str, name: str) -> bool:
    """Without importing the module: if nobody has, `value` cannot be from it."""
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def _pillow_pixels(image: Any) -> Any:
    if image.mode not in ("L", "LA", "RGB", "RGBA", "F", "I", "I;16", "I;16L", "I;16B"):
        image = image.convert("L" if image.mode == "1" else "RGB")
    return np.asarray(image)


def _native(data: Any) -> Any:
    return data if data.dtype.isnative else data.astype(data.dtype.newbyteorder("="))


def wrap(name: str, value: Any, *, writing: bool = False) -> Array:
    """Any array. Those of other libraries come by DLPack or the buffer protocol."""
    if isinstance(value, np.ndarray):
        return NUMPY.wrap(value if writing else _native(value))
    for module, class_name, framework in _BY_CLASS:
        if _is_instance(value, module, class_name):
            return framework.wrap(value)
    if _is_instance(value, "PIL.Image", "Image") and not writing:
        return PILLOW.wrap(_native(_pillow_pixels(value)))
    if hasattr(value, "__dlpack__"):
        return wrap(name, _importer(name, value).from_dlpack(value))
    try:
        return wrap(name, np.asarray(memoryview(value)), writing=writing)
    except TypeError:
        raise TypeError(
            f"{name} is a {type(value).__name__}; expected a NumPy, PyTorch or CuPy array"
            + ("" if writing else ", or a Pillow image")
        ) from None


def _importer(name: str, value: Any) -> Any:
    """A framework that can hold the results for an array of another library."""
    cpu, pinned = 1, 3  # DLPack's device types.
    if value.__dlpack_device__()[0] in (cpu, pinned):
        return np
    for module, _, _ in _BY_CLASS:
        if module in sys.modules:
            return sys.modules[module]
    raise TypeError(
        f"{name} is a {type(value).__name__} on a GPU; import torch or cupy to hold the result"
    )


def overlaps(array: Array, others: Iterable[Array]) -> bool:
    """Exact for NumPy. Elsewhere, whether the ranges of addresses meet."""

    def extent(each: Array) -> tuple[int, int]:
        spans = [(n - 1) * stride for n, stride in zip(each.shape, each.strides, strict=True)]
        begin = each.address + sum(span for span in spans if span < 0)
        return begin, begin + sum(map(abs, spans)) + each.itemsize

    begin, end = extent(array)
    for other in others:
        other_begin, other_end = extent(other)
        if begin < other_end and other_begin < end:
            both = array.data, other.data
            if not all(isinstance(data, np.ndarray) for data in both) or np.shares_memory(*both):
                return True
    return False
