"""Brings one call's arrays to its backend, and the results back."""

import copy
import math
from contextlib import AbstractContextManager
from types import TracebackType
from typing import Any, Self

from twincv import _arguments, _arrays, _backends
from twincv._arrays import HOST, Array, Shape, device_name


def _stream_handle(stream: Any) -> int:
    handle = getattr(stream, "cuda_stream", getattr(stream, "ptr", stream))
    if hasattr(handle, "__cuda_stream__"):
        handle = handle.__cuda_stream__()[1]
    if type(handle) is not int or not 0 <= handle < 2**64:
        raise TypeError(f"stream is {stream!r}; expected a CUDA stream or its handle")
    return handle


def _has_pitches(array: Array, row_axes: int) -> bool:
    """Whether the last `row_axes` axes make a dense row, and the others step over whole rows."""
    row = array.itemsize
    for axis in range(-1, -len(array.shape) - 1, -1):
        count = array.shape[axis]
        if count > 1:
            stride = array.strides[axis]
            if axis < -row_axes:
                if -row < stride < row:
                    return False
            elif stride == row:
                row *= count
            else:
                return False
    return True


def _overlaps_itself(array: Array) -> bool:
    span = array.itemsize
    for stride, count in sorted(zip(map(abs, array.strides), array.shape, strict=True)):
        if count > 1 and stride < span:
            return True
        span += (count - 1) * stride
    return False


def _bytes(array: Array) -> int:
    return math.prod(array.shape) * array.itemsize


class Call:
    """A context manager around one operation on `inputs`, which must be on one device.

    Arrays are used in place where pitches describe them and the backend reaches them.
    """

    __slots__ = (
        "_copies", "_device", "_inputs", "_moves", "_pending", "_scope", "context", "framework",
    )  # fmt: skip

    def __init__(self, inputs: list[Array], backend: str | None, stream: Any) -> None:
        self._inputs = inputs
        self._copies: list[object] = []  # Kept alive until the work is queued.
        self._pending: list[tuple[Array, Array, Array]] = []
        self._scope: AbstractContextManager[object] | None = None
        self.framework = inputs[0].framework if inputs else _arrays.NUMPY
        self._device = device = inputs[0].device if inputs else HOST
        for array in inputs:
            if array.device != device:
                raise ValueError(
                    f"the inputs are on {device_name(device)} and {device_name(array.device)}; "
                    "expected one device"
                )
        if backend is None:
            backend = "cpu" if device == HOST else "cuda"
        elif (backend := _arguments.text("backend", backend).lower()) not in _backends.NAMES:
            raise ValueError(f'backend is "{backend}"; expected one of reference, cpu, cuda')
        on_gpu = backend == "cuda"
        self._moves = on_gpu != (device != HOST)
        self.context = _backends.context(backend, device if on_gpu else HOST)
        if on_gpu or device != HOST:
            self._use_stream(stream)
        elif stream is not None:
            raise ValueError(f"stream is {stream!r}; expected None for work on the CPU")

    def _use_stream(self, stream: Any) -> None:
        if stream is not None:
            handle = _stream_handle(stream)
            if self._device != HOST:
                self._scope = self.framework.scope(self._device, handle)
        else:
            handle = 0 if self._device == HOST else self.framework.current_stream(self._device)
        _backends.context("cuda", self._device).set_stream(handle)

    def __enter__(self) -> Self:
        if self._scope is not None:
            self._scope.__enter__()
        return self

    def __exit__(
        self,
        error_type: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        try:
            if error is None:
                for written, dense, out in self._pending:
                    if written is not dense:
                        self._transfer(dense, written)
                    if dense is not out:
                        out.data[...] = dense.data
        finally:
            if self._scope is not None:
                self._scope.__exit__(error_type, error, traceback)

    def _transfer(self, destination: Array, source: Array) -> None:
        cuda = _backends.context("cuda", self._device)
        cuda.copy(destination.address, source.address, _bytes(source))

    def _twin(self, dense: Array) -> Array:
        """Room for an array in the backend's memory."""
        buffer = self.context.allocate(_bytes(dense))
        self._copies.append(buffer)
        twin = copy.copy(dense)
        twin.address = buffer.address
        return twin

    def input(self, array: Array, row_axes: int) -> Array:
        """The array, or a copy, with a dense row over its last `row_axes` axes."""
        if not self._moves and _has_pitches(array, row_axes):
            return array
        dense = array.framework.dense(array)
        self._copies.append(dense)
        if not self._moves:
            return dense
        twin = self._twin(dense)
        self._transfer(twin, dense)
        return twin

    def output(
        self, out: Any, shape: Shape, dtype: str, row_axes: int, *, in_place: bool = False
    ) -> tuple[Array, Any]:
        """Where the backend should write, and the array that has the values after the call.

        With `in_place`, `out` may be the first input itself.
        """
        if out is None:
            array = dense = self.framework.empty(shape, dtype, self._device)
            out = array.data
            if not self._moves:
                return array, out
        else:
            array = self._checked(out, shape, dtype)
            direct = not self._moves and _has_pitches(array, row_axes)
            if direct and not self._copies:
                return array, out
            # The library sees only the copies, so it cannot make these checks.
            apart = self._inputs[1:] if in_place and self._is_first_input(array) else self._inputs
            if _overlaps_itself(array) or _arrays.overlaps(array, apart):
                raise ValueError("out overlaps itself or an input; expected separate memory")
            if direct:
                return array, out
            dense = array.framework.empty(shape, dtype, self._device)
        written = self._twin(dense) if self._moves else dense
        self._pending.append((written, dense, array))
        return written, out

    def _is_first_input(self, array: Array) -> bool:
        first = self._inputs[0]
        return array.address == first.address and array.strides == first.strides

    def _checked(self, out: Any, shape: Shape, dtype: str) -> Array:
        array = _arrays.wrap("out", out, writing=True)
        if array.dtype != dtype:
            raise TypeError(f"out has dtype {array.dtype}; expected {dtype}")
        if array.shape != shape:
            raise ValueError(f"out has shape {array.shape}; expected {shape}")
        if array.device != self._device:
            raise ValueError(
                f"out is on {device_name(array.device)}; "
                f"expected the input's device, {device_name(self._device)}"
            )
        if not array.framework.is_writable(array.data):
            raise ValueError("out is read-only or requires grad; expected a writable array")
        return array
