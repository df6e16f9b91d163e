"""Where each framework's arrays are in memory, and how to make more of them.

PyTorch and CuPy are asked directly. Their DLPack export takes longer than a small operation does,
and may order streams by events, which a graph capture does not allow.
"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import lru_cache
from typing import Any

import numpy as np

HOST = -1  # Any other device is a CUDA device's index.

Shape = tuple[int, ...]
# Framework, array, device, address, shape, strides in bytes, dtype, and whether it is writable.
Description = tuple["Framework", Any, int, int, Shape, Shape, str, bool]


# NumPy takes microseconds to spell a dtype.
_spell = lru_cache(str)


def dtype_name(dtype: Any) -> str:
    return str(np.dtype(dtype) if isinstance(dtype, type) else dtype).removeprefix("torch.")


def _numpy_dtype(name: str) -> Any:
    try:
        return np.dtype(name)
    except TypeError:
        raise TypeError(f"NumPy has no {name}; expected PyTorch tensors, or ml_dtypes") from None


class Framework:
    """NumPy, and what the others have in common with it."""

    def describe(self, data: Any) -> Description:
        place = HOST, data.ctypes.data, data.shape, data.strides
        return self, data, *place, _spell(data.dtype), data.flags.writeable

    def empty(self, shape: Shape, dtype: str, device: int) -> Any:
        return np.empty(shape, _numpy_dtype(dtype))

    def dense(self, data: Any) -> Any:
        return np.ascontiguousarray(data)

    def cast(self, data: Any, dtype: str) -> Any:
        """Dense, and on the same device."""
        return self.dense(data.astype(dtype, copy=False))

    def words(self, data: Any) -> Any:
        """The bits of a dense array, as int32."""
        return data.view("int32")

    def to_numpy(self, data: Any) -> Any:
        return data

    def as_image(self, data: Any) -> Any:
        """What the caller gets for an image from `empty`."""
        return data

    def current_stream(self, device: int) -> int:
        return 0

    def scope(self, device: int, stream: int) -> Any:
        """A context manager in which the framework allocates and copies on that stream."""

    def choose_stream(self, device: int, stream: Any) -> tuple[int, Any]:
        """A handle, and its scope unless none is needed."""
        current = 0 if device == HOST else self.current_stream(device)
        if stream is None:
            return current, None
        handle = getattr(stream, "cuda_stream", getattr(stream, "ptr", stream))
        if hasattr(handle, "__cuda_stream__"):
            handle = handle.__cuda_stream__()[1]
        if type(handle) is not int or not 0 <= handle < 2**64:
            raise TypeError(f"stream is {stream!r}; expected a CUDA stream or its handle")
        return handle, None if device == HOST or handle == current else self.scope(device, handle)


class _Pillow(Framework):
    def as_image(self, data: Any) -> Any:
        has_mode = data.dtype == np.uint8 or (data.ndim == 2 and data.dtype in ("u2", "f4"))
        return sys.modules["PIL.Image"].fromarray(data) if has_mode else data


class _Torch(Framework):
    def describe(self, data: Any) -> Description:
        if not (data.is_cpu or data.is_cuda) or data.layout != sys.modules["torch"].strided:
            raise ValueError(
                f"a tensor is on {data.device} with the layout {data.layout}; "
                "expected a strided one on the CPU or on CUDA"
            )
        size = data.element_size()
        strides = tuple([stride * size for stride in data.stride()])
        place = data.get_device(), data.data_ptr(), tuple(data.shape), strides
        return self, data, *place, dtype_name(data.dtype), not data.requires_grad

    def empty(self, shape: Shape, dtype: str, device: int) -> Any:
        torch = sys.modules["torch"]
        place = "cpu" if device == HOST else device
        return torch.empty(shape, dtype=getattr(torch, dtype), device=place)

    def dense(self, data: Any) -> Any:
        return data.detach().contiguous()

    def cast(self, data: Any, dtype: str) -> Any:
        return self.dense(data.to(getattr(sys.modules["torch"], dtype)))

    def words(self, data: Any) -> Any:
        return data.view(sys.modules["torch"].int32)

    def to_numpy(self, data: Any) -> Any:
        return (data.double() if data.is_floating_point() else data).numpy(force=True)

    def current_stream(self, device: int) -> int:
        return int(sys.modules["torch"].cuda.current_stream(device).cuda_stream)

    def scope(self, device: int, stream: int) -> Any:
        cuda = sys.modules["torch"].cuda
        return cuda.stream(
            cuda.ExternalStream(stream, device) if stream else cuda.default_stream(device)
        )


class _StreamHandle(int):
    def __cuda_stream__(self) -> tuple[int, int]:
        return 0, int(self)


class _Cupy(Framework):
    def describe(self, data: Any) -> Description:
        place = data.device.id, data.data.ptr, data.shape, data.strides
        return self, data, *place, _spell(data.dtype), True

    def empty(self, shape: Shape, dtype: str, device: int) -> Any:
        cupy = sys.modules["cupy"]
        with cupy.cuda.Device(device):
            return cupy.empty(shape, _numpy_dtype(dtype))

    def dense(self, data: Any) -> Any:
        with data.device:
            return sys.modules["cupy"].ascontiguousarray(data)

    def to_numpy(self, data: Any) -> Any:
        return data.get()

    def current_stream(self, device: int) -> int:
        return int(sys.modules["cupy"].cuda.get_current_stream(device).ptr)

    def scope(self, device: int, stream: int) -> Any:
        return sys.modules["cupy"].cuda.Stream.from_external(_StreamHandle(stream))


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


def flatten(image: Any, background: tuple[int, ...]) -> Any:
    """Blends a Pillow image that has transparency onto a colour. Anything else is left as it is."""
    if isinstance(image, list):
        return [flatten(each, background) for each in image]
    if not _is_instance(image, "PIL.Image", "Image") or not image.has_transparency_data:
        return image
    pillow = sys.modules["PIL.Image"]
    return pillow.alpha_composite(pillow.new("RGBA", image.size, background), image.convert("RGBA"))


def _native(data: Any) -> Any:
    return data if data.dtype.isnative else data.astype(data.dtype.newbyteorder("="))


def describe(name: str, value: Any, writing: bool) -> Description:
    """Any array. Those of other libraries come by DLPack or the buffer protocol."""
    for module, class_name, framework in _BY_CLASS:
        if _is_instance(value, module, class_name):
            return framework.describe(value)
    if isinstance(value, np.ndarray):
        return NUMPY.describe(value if writing else _native(value))
    if _is_instance(value, "PIL.Image", "Image") and not writing:
        return PILLOW.describe(_native(_pillow_pixels(value)))
    if hasattr(value, "__dlpack__"):
        return describe(name, _importer(name, value).from_dlpack(value), writing)
    try:
        return describe(name, np.asarray(memoryview(value)), writing)
    except TypeError:
        raise TypeError(
            f"{name} is a {type(value).__name__}; expected a NumPy, PyTorch or CuPy array"
            + ("" if writing else ", or a Pillow image")
        ) from None


def numbers(name: str, value: Any) -> Description:
    """An array, a number or nested lists of numbers."""
    if isinstance(value, list | tuple | int | float | np.generic):
        parts = (
            [to_numpy(name, each) for each in value] if isinstance(value, list | tuple) else value
        )
        try:
            value = np.asarray(parts)
        except ValueError:
            raise ValueError(f"{name} has rows of different lengths") from None
    description = describe(name, value, False)
    if not description[6].startswith(("int", "uint", "float", "bfloat")):
        raise TypeError(f"{name} has dtype {description[6]}; expected numbers")
    return description


def to_numpy(name: str, value: Any) -> Any:
    """The same on the host. For data on a GPU this waits."""
    if isinstance(value, int | float):
        return value
    if type(value) is np.ndarray and value.dtype == np.float64:  # The usual matrix.
        return value
    framework, data, *_ = numbers(name, value)
    return framework.to_numpy(data)


@contextmanager
def on_stream(description: Description, stream: Any) -> Iterator[None]:
    """Inside, the framework's own work on that array is queued on `stream`."""
    framework, _, device, *_ = description
    scope = None if device == HOST else framework.choose_stream(device, stream)[1]
    with scope or nullcontext():
        yield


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
