"""Arrays of other libraries, by DLPack or the CUDA array interface.

A view that NumPy, PyTorch or CuPy holds stands in for each. One on a GPU is a loan: the lender
orders our stream after the array's making, and the array is kept until our work on it has run.
"""

import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np

from twincv import _core
from twincv._frameworks import LOANS, NUMPY, Framework, Shape, gpu_framework, stream_handle

# DLPack's device types and type codes.
_HOST_DEVICES = 1, 3
_CUDA_DEVICES = 2, 13  # The second is managed memory.
_KINDS = {0: "int", 1: "uint", 2: "float", 4: "bfloat", 5: "complex", 6: "bool"}

# Libraries whose arrays never change, although DLPack's older capsules have no flag to say so.
_IMMUTABLE = "jax", "jaxlib", "tensorflow"


class _Memory:
    """What a framework makes its view from. The view keeps it, and so the owner."""

    def __init__(self, owner: Any, address: int, shape: Shape, strides: Any, typestr: str) -> None:
        self.owner = owner
        self.interface = {"data": (address, False), "shape": shape, "strides": strides}
        self.interface |= {"typestr": typestr, "version": 3}


class _HostMemory(_Memory):
    __array_interface__ = property(lambda self: self.interface)


class _CudaMemory(_Memory):
    __cuda_array_interface__ = property(lambda self: self.interface)


def view_at(address: int, shape: Shape, strides: Shape, size: int) -> Any:
    """A NumPy array with these addresses, for NumPy to reason about. It must never be read."""
    return np.asarray(_HostMemory(None, address, shape, strides, f"|V{size}"))


def array_at(owner: Any, address: int, shape: Shape, strides: Shape | None, dtype: str) -> Any:
    """A NumPy array of host memory, which keeps `owner`."""
    return np.asarray(_HostMemory(owner, address, shape, strides, np.dtype(dtype).str))


def _unpack(capsule: Any, memory: type[_Memory]) -> tuple[_Memory, str]:
    """The interfaces have no bfloat16, so that comes as int16, beside its name."""
    address, shape, steps, code, bits = _core.read_capsule(capsule)
    dtype = f"{_KINDS.get(code)}{bits}".replace("bool8", "bool")
    if code not in _KINDS or bits % 8:
        raise TypeError(f"an array has DLPack's type {code} of {bits} bits; expected numbers")
    strides = steps and tuple(step * bits // 8 for step in steps)
    typestr = np.dtype("int16" if dtype == "bfloat16" else dtype).str
    return memory(capsule, address, shape, strides or None, typestr), dtype


def _on_host(value: Any) -> Any:
    try:
        return np.from_dlpack(value)
    except (BufferError, RuntimeError):
        memory, dtype = _unpack(value.__dlpack__(), _HostMemory)
        if dtype != "bfloat16":
            raise
    if "ml_dtypes" not in sys.modules and "torch" in sys.modules:
        return sys.modules["torch"].from_dlpack(value)
    return NUMPY.view(np.asarray(memory), dtype)


def _by_dlpack(value: Any, holder: Framework, device: int) -> tuple[Any, Callable[[int], None]]:
    def export(stream: int) -> Any:
        return value.__dlpack__(stream=stream or 1)  # DLPack has no stream 0.

    current = holder.current_stream(device)
    capsules = {current: export(current)}
    memory, dtype = _unpack(capsules[current], _CudaMemory)

    def order(stream: int) -> None:
        # A loan that a refused call left behind may have been deleted since.
        with suppress(RuntimeError):
            if stream not in capsules:
                capsules[stream] = export(stream)

    view = holder.adopt(memory)
    return holder.view(view, dtype) if dtype == "bfloat16" else view, order


def _by_interface(value: Any, holder: Framework) -> tuple[Any, Callable[[int], None]]:
    interface = value.__cuda_array_interface__
    if interface.get("mask") is not None:
        raise ValueError("an array on a GPU has a mask; expected plain values")
    place = interface["data"][0], tuple(interface["shape"]), interface.get("strides")
    view = holder.adopt(_CudaMemory(value, *place, interface["typestr"]))
    made_on = interface.get("stream")
    ordered = set() if made_on is None else {stream_handle(made_on)}

    def order(stream: int) -> None:
        if stream not in ordered and made_on is not None:
            holder.wait(holder.describe(view)[2], stream, stream_handle(made_on))
        ordered.add(stream)

    order(holder.current_stream(holder.describe(view)[2]))
    return view, order


def borrow(name: str, value: Any) -> Any:
    """A view of an array that has `__dlpack__` or `__cuda_array_interface__`."""
    kind, device = value.__dlpack_device__() if hasattr(value, "__dlpack__") else (None, 0)
    if kind in _HOST_DEVICES:
        return _on_host(value)
    if kind is not None and kind not in _CUDA_DEVICES:
        raise ValueError(f"{name} is on DLPack's device type {kind}; expected the CPU or CUDA")
    holder = gpu_framework()
    if holder is None:
        raise TypeError(
            f"{name} is a {type(value).__name__} on a GPU; import torch or cupy to hold the result"
        )
    view, order = (
        _by_interface(value, holder) if kind is None else _by_dlpack(value, holder, device)
    )
    LOANS.setdefault(threading.get_ident(), []).append(order)
    return view


def is_read_only(value: Any) -> bool:
    if type(value).__module__.partition(".")[0] in _IMMUTABLE:
        return True
    with suppress(AttributeError, KeyError, RuntimeError, TypeError):
        return bool(value.__cuda_array_interface__["data"][1])
    return False


def take_loans() -> list[Any]:
    return LOANS.pop(threading.get_ident(), [])
