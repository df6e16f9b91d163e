"""Where each framework's arrays are in memory, and how to make more of them.

PyTorch and CuPy are asked directly. Their `__dlpack__` takes longer than a small operation does,
and may order streams by events, which a graph capture does not allow.
"""

import operator
import sys
import threading
from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any

import numpy as np

from twincv import _core

HOST = -1  # Any other device is a CUDA device's index.

Shape = tuple[int, ...]
# Framework, array, device, address, shape, strides in bytes, dtype, and whether it is writable.
Description = tuple["Framework", Any, int, int, Shape, Shape, str, bool]

# For each thread: functions that order a stream after the making of an array which another library
# has lent. Each also keeps its array alive. _foreign.py adds them, and a call's end takes them.
LOANS: dict[int, list[Callable[[int], None]]] = {}

_LEGACY_STREAM = 1  # CUDA's explicit name for the stream 0.

# NumPy takes microseconds to spell a dtype.
_spell = lru_cache(str)


def dtype_name(dtype: Any) -> str:
    if isinstance(dtype, np.dtype | type):
        return _spell(np.dtype(dtype))
    return str(dtype).removeprefix("torch.")


def _numpy_dtype(name: str) -> Any:
    try:
        return np.dtype(name)
    except TypeError:
        raise TypeError(f"NumPy has no {name}; expected PyTorch tensors, or ml_dtypes") from None


def stream_handle(stream: Any) -> int:
    handle = getattr(stream, "cuda_stream", getattr(stream, "ptr", stream))
    if hasattr(handle, "__cuda_stream__"):
        handle = handle.__cuda_stream__()[1]
    if type(handle) is not int or not 0 <= handle < 2**64:
        raise TypeError(f"stream is {stream!r}; expected a CUDA stream or its handle")
    return 0 if handle == _LEGACY_STREAM else handle


class Framework:
    """NumPy, and what the others have in common with it."""

    def describe(self, data: Any) -> Description:
        place = HOST, data.ctypes.data, data.shape, data.strides
        return self, data, *place, _spell(data.dtype), data.flags.writeable

    def empty(self, shape: Shape, dtype: str, device: int) -> Any:
        return np.empty(shape, _numpy_dtype(dtype))

    def address(self, data: Any) -> int:
        return int(data.ctypes.data)

    def dense(self, data: Any) -> Any:
        return np.ascontiguousarray(data)

    def cast(self, data: Any, dtype: str) -> Any:
        """Dense, and on the same device."""
        return self.dense(data.astype(dtype, copy=False))

    def view(self, data: Any, dtype: str) -> Any:
        """The bits of a dense array as another type. Its last axis grows or shrinks to suit."""
        return data.view(_numpy_dtype(dtype))

    def channels_first(self, data: Any) -> Any:
        return data.swapaxes(-1, -2).swapaxes(-2, -3)

    def assign(self, out: Any, values: Any) -> None:
        """`values` is on the same device, and may be another framework's."""
        out[...] = np.asarray(values)

    def written(self, data: Any) -> None:
        """Tells the framework that an array's values have changed behind its back."""

    def adopt(self, interface: Any) -> Any:
        """A view of the GPU memory that an object's `__cuda_array_interface__` names."""
        raise NotImplementedError

    def wait(self, device: int, stream: int, other: int) -> None:
        """Makes later work on `stream` follow what is now queued on `other`."""
        raise NotImplementedError

    def to_numpy(self, data: Any) -> Any:
        return data

    def as_image(self, data: Any) -> Any:
        """What the caller gets for an image from `empty`."""
        return data

    def moved(self, data: Any, device: int) -> Any:
        """One of its own arrays on the host, or one from the host on a GPU. This may wait."""
        return data

    def current_device(self) -> int:
        return HOST

    def current_stream(self, device: int) -> int:
        return 0

    def scope(self, device: int, stream: int) -> Any:
        """A context manager in which the framework allocates and copies on that stream."""

    def choose_stream(self, device: int, stream: Any) -> tuple[int, Any]:
        """A handle, and its scope unless none is needed."""
        current = 0 if device == HOST else self.current_stream(device)
        handle = current if stream is None else stream_handle(stream)
        if LOANS and device != HOST:
            for order in LOANS.get(threading.get_ident(), ()):
                order(handle)
        return handle, None if device == HOST or handle == current else self.scope(device, handle)


class PaddedRgb(np.ndarray[Any, Any]):
    """The (H, W, 4) memory of a Pillow image of the mode RGB. The fourth byte has no meaning."""


class _Pillow(Framework):
    def as_image(self, data: Any) -> Any:
        has_mode = data.dtype == np.uint8 or (data.ndim == 2 and data.dtype in ("u2", "f4"))
        return sys.modules["PIL.Image"].fromarray(data) if has_mode else data


def _refuse_tracing(torch: Any) -> None:
    """A tracer sees the allocation of a result but not the kernel that fills it."""
    proxy = sys.modules.get("torch.fx.experimental.proxy_tensor")
    has_modes = torch._C._len_torch_dispatch_stack() or torch._C._len_torch_function_stack()
    if torch._C._get_tracing_state() or (has_modes and proxy and proxy.get_proxy_mode()):
        raise RuntimeError(
            "twincv cannot be recorded here, and the graph would return uninitialised memory. "
            "torch.compile and torch.export take the calls that docs/pytorch.md lists, on tensors "
            "and without out, stream, backend or device; torch.jit.trace takes none"
        )


def _check_storage(data: Any, span: int) -> None:
    """Sharding and offloading shrink a storage, and leave its views as they were."""
    needed = (data.storage_offset() + span) * data.element_size()
    if (held := data.untyped_storage().nbytes()) < needed and data.numel():
        raise ValueError(
            f"a tensor of shape {tuple(data.shape)} has a storage of {held} bytes; "
            f"expected {needed}, so it has been freed or shrunk"
        )


@cache
def _register(torch: Any, framework: Framework) -> None:
    """From PyTorch 2.10 on, the extension can then read plain tensors by itself."""
    if hasattr(torch.Tensor, "__dlpack_c_exchange_api__"):
        core = torch._C
        modes = core._len_torch_dispatch_stack, core._len_torch_function_stack
        _core.register_torch(torch.Tensor, framework, (core._get_tracing_state, *modes))


@cache
def _torch_place(torch: Any, dtype: str, device: int) -> tuple[Any, Any]:
    return getattr(torch, dtype), torch.device("cpu" if device == HOST else f"cuda:{device}")


class _Torch(Framework):
    def describe(self, data: Any) -> Description:
        torch = sys.modules["torch"]
        _register(torch, self)
        _refuse_tracing(torch)
        if not (data.is_cpu or data.is_cuda) or data.layout != torch.strided:
            raise ValueError(
                f"a tensor is on {data.device} with the layout {data.layout}; "
                "expected a strided one on the CPU or on CUDA"
            )
        size, shape, steps = data.element_size(), tuple(data.shape), data.stride()
        _check_storage(data, sum(map(operator.mul, shape, steps)) - sum(steps) + 1)
        strides = tuple([step * size for step in steps])
        place = data.get_device(), data.data_ptr(), shape, strides
        return self, data, *place, _spell(data.dtype).removeprefix("torch."), not data.requires_grad

    def empty(self, shape: Shape, dtype: str, device: int) -> Any:
        torch = sys.modules["torch"]
        kind, place = _torch_place(torch, dtype, device)
        return torch.empty(shape, dtype=kind, device=place)

    def address(self, data: Any) -> int:
        return int(data.data_ptr())

    def dense(self, data: Any) -> Any:
        return data.detach().contiguous()

    def cast(self, data: Any, dtype: str) -> Any:
        return self.dense(data.to(getattr(sys.modules["torch"], dtype)))

    def view(self, data: Any, dtype: str) -> Any:
        # By way of one axis: PyTorch refuses any odd stride, even that of an axis of length 1.
        other = getattr(sys.modules["torch"], dtype)
        if other.itemsize == data.element_size():
            return data.view(other)
        last = data.shape[-1] * data.element_size() // other.itemsize
        return data.as_strided([data.numel()], [1]).view(other).view(*data.shape[:-1], last)

    def assign(self, out: Any, values: Any) -> None:
        out.copy_(sys.modules["torch"].as_tensor(values, device=out.device))

    def written(self, data: Any) -> None:
        if not data.is_inference():
            sys.modules["torch"].autograd.graph.increment_version(data)

    def adopt(self, interface: Any) -> Any:
        if min(interface.__cuda_array_interface__["strides"] or (0,)) < 0:
            raise ValueError(
                "an array on a GPU has negative strides; expected a CuPy array or a copy"
            )
        return sys.modules["torch"].as_tensor(interface)

    def wait(self, device: int, stream: int, other: int) -> None:
        self._stream(device, stream).wait_stream(self._stream(device, other))

    def _stream(self, device: int, handle: int) -> Any:
        cuda = sys.modules["torch"].cuda
        return cuda.ExternalStream(handle, device) if handle else cuda.default_stream(device)

    def to_numpy(self, data: Any) -> Any:
        return (data.double() if data.is_floating_point() else data).numpy(force=True)

    def moved(self, data: Any, device: int) -> Any:
        torch = sys.modules["torch"]
        own = torch.tensor(data) if isinstance(data, np.ndarray) else data
        return own.to(_torch_place(torch, "uint8", device)[1])

    def current_device(self) -> int:
        return int(sys.modules["torch"].cuda.current_device())

    def current_stream(self, device: int) -> int:
        # The public function makes a Stream object, which takes microseconds.
        return int(sys.modules["torch"]._C._cuda_getCurrentRawStream(device))

    def scope(self, device: int, stream: int) -> Any:
        return sys.modules["torch"].cuda.stream(self._stream(device, stream))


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

    def address(self, data: Any) -> int:
        return int(data.data.ptr)

    def dense(self, data: Any) -> Any:
        with data.device:
            return sys.modules["cupy"].ascontiguousarray(data)

    def to_numpy(self, data: Any) -> Any:
        return data.get()

    def assign(self, out: Any, values: Any) -> None:
        out[...] = sys.modules["cupy"].asarray(values)

    def adopt(self, interface: Any) -> Any:
        return sys.modules["cupy"].asarray(interface)

    def wait(self, device: int, stream: int, other: int) -> None:
        with sys.modules["cupy"].cuda.Device(device):
            self.scope(device, stream).wait_event(self.scope(device, other).record())

    def moved(self, data: Any, device: int) -> Any:
        if device == HOST:
            return data.get()
        with sys.modules["cupy"].cuda.Device(device):
            return sys.modules["cupy"].asarray(np.asarray(data))

    def current_device(self) -> int:
        return int(sys.modules["cupy"].cuda.Device().id)

    def current_stream(self, device: int) -> int:
        return int(sys.modules["cupy"].cuda.get_current_stream(device).ptr)

    def scope(self, device: int, stream: int) -> Any:
        cuda = sys.modules["cupy"].cuda
        if hasattr(cuda.Stream, "from_external"):  # From CuPy 14 on.
            return cuda.Stream.from_external(_StreamHandle(stream))
        return cuda.ExternalStream(stream)


NUMPY = Framework()
PILLOW = _Pillow()
TORCH = _Torch()
CUPY = _Cupy()
_BY_CLASS = (("torch", "Tensor", TORCH), ("cupy", "ndarray", CUPY))


def is_instance(value: object, module: str, name: str) -> bool:
    """Without importing the module: if nobody has, `value` cannot be from it."""
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def framework_of(value: object) -> Framework | None:
    """PyTorch or CuPy, if `value` is one of theirs."""
    for module, class_name, framework in _BY_CLASS:
        if is_instance(value, module, class_name):
            return framework
    return None


def gpu_framework() -> Framework | None:
    """The first of those two that has been imported."""
    return next((framework for module, _, framework in _BY_CLASS if module in sys.modules), None)
