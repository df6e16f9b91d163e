"""Describes any array to the extension, and brings other arguments to the form of arrays."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from typing import Any

import numpy as np

from twincv import _foreign
from twincv._devices import destination
from twincv._frameworks import (
    HOST,
    LOANS,
    NUMPY,
    PILLOW,
    Description,
    PaddedRgb,
    Shape,
    framework_of,
    is_instance,
)

# With the functions, what the extension looks up.
__all__ = ["HOST", "LOANS", "NUMPY", "PILLOW", "destination"]

_SHARING_WORK = 100_000  # NumPy's limit on an exact answer, which can take exponential time.


def _pillow_pixels(image: Any) -> Any:
    if image.mode not in ("L", "LA", "RGB", "RGBA", "F", "I", "I;16", "I;16L", "I;16B", "I;16N"):
        image = image.convert("L" if image.mode == "1" else "RGB")
    return np.asarray(image)


def _native(data: Any) -> Any:
    return data if data.dtype.isnative else data.astype(data.dtype.newbyteorder("="))


def describe(name: str, value: Any, writing: bool) -> Description:
    """Any array. Those of other libraries come through twincv._foreign or the buffer protocol."""
    if framework := framework_of(value):
        return framework.describe(value)
    if isinstance(value, PaddedRgb):
        return PILLOW.describe(value)
    if isinstance(value, np.ndarray):
        return NUMPY.describe(value if writing else _native(value))
    if is_instance(value, "PIL.Image", "Image") and not writing:
        return PILLOW.describe(_native(_pillow_pixels(value)))
    if hasattr(value, "__dlpack__") or hasattr(value, "__cuda_array_interface__"):
        if writing and _foreign.is_read_only(value):
            raise ValueError(
                f"{name} is a read-only {type(value).__name__}; expected a writable array"
            )
        return describe(name, _foreign.borrow(name, value), writing)
    try:
        return describe(name, np.asarray(memoryview(value)), writing)
    except TypeError:
        raise TypeError(
            f"{name} is a {type(value).__name__}; expected a NumPy, PyTorch or CuPy array"
            + ("" if writing else ", or a Pillow image")
        ) from None


def numbers(name: str, value: Any) -> Description:
    """An array, a number or nested lists of numbers."""
    if isinstance(value, range | set | frozenset | Iterator):
        value = list(value)
    if isinstance(value, list | tuple | int | float | np.generic):
        is_nested = isinstance(value, list | tuple) and not set(map(type, value)) <= {int, float}
        parts = [to_numpy(name, each) for each in value] if is_nested else value  # type: ignore[union-attr]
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


def is_ragged(value: Any, rank: int) -> bool:
    """Whether it is a list of arrays of that rank, which differ in length or are all empty."""
    if not isinstance(value, list | tuple) or not all(_rank(each) for each in value):
        return False
    lengths = {len(each) for each in value}
    if lengths == {0}:
        return True
    return len(lengths) > 1 and all(_rank(each) == rank for each in value if len(each))


def _rank(value: Any) -> int:
    if isinstance(value, list | tuple):
        return 1 + (_rank(value[0]) if value else 0)
    return len(getattr(value, "shape", ()))


def first_of(images: Any) -> Any:
    while isinstance(images, list | tuple) and images:
        images = images[0]
    return images


@contextmanager
def on_stream(
    stream: Any, description: Description, *others: Any, leader: Any = None
) -> Iterator[None]:
    """Inside, the frameworks' own work on those arrays is queued on `stream`.

    By default that is the current one of `leader`'s framework, or else of the described array's.
    """
    own, _, device, *_ = description
    with ExitStack() as scopes:
        if device != HOST:
            for framework in dict.fromkeys([framework_of(leader), own, *map(framework_of, others)]):
                if framework is not None:
                    stream, scope = framework.choose_stream(device, stream)
                    if scope is not None:
                        scopes.enter_context(scope)
        yield


def share_memory(*places: tuple[int, Shape, Shape, int]) -> bool:
    """For two arrays on one device, each as its address, shape, strides and size of a value."""
    first, second = (_foreign.view_at(*place) for place in places)
    try:
        return bool(np.shares_memory(first, second, _SHARING_WORK))  # type: ignore[arg-type, call-arg, unused-ignore]
    except RuntimeError:
        return True


def stream_for(images: Any, stream: Any, backend: str | None, device: Any, out: Any) -> Any:
    """For a step that stays where the images are, in a call whose results may go to a GPU."""
    if stream is None or str(backend).lower() == "cuda" or (device is None and out is None):
        return stream
    return None if describe("image", first_of(images), False)[2] == HOST else stream


def _moved(result: Any, out: Any, stream: Any, device: Any) -> Any:
    description = own, data, source, *_ = describe("the result", result, False)
    framework, index = destination(device, out, own, source)
    if index == source:
        return result
    if index == HOST:
        with on_stream(stream, description):
            return own.moved(data, HOST)
    with framework.choose_stream(index, stream)[1] or nullcontext():
        return framework.moved(data, index)


def deliver(results: Any, out: Any, stream: Any, device: Any) -> Any:
    """Brings a result, or a list of them, to `device` or into `out`. All are checked first."""
    if out is None and device is None:
        return results
    listed = isinstance(results, list)
    moved = [_moved(each, out, stream, device) for each in (results if listed else [results])]
    results = moved if listed else moved[0]
    if out is None:
        return results
    if listed and len(out) != len(results):
        raise ValueError(
            f"out has {len(out)} arrays; expected one for each of {len(results)} images"
        )
    pairs = [
        (describe("out", target, True), describe("the result", result, False))
        for target, result in (zip(out, results, strict=True) if listed else [(out, results)])
    ]
    for (_, _, place, _, shape, _, dtype, writable), result in pairs:
        if dtype != result[6]:
            raise TypeError(f"out has dtype {dtype}; expected {result[6]}")
        if shape != result[4]:
            raise ValueError(f"out has shape {shape}; expected {result[4]}")
        if place != result[2] or not writable:
            raise ValueError(
                "out is read-only or elsewhere; expected a writable array where the results go"
            )
    for target, result in pairs:
        with on_stream(stream, target, leader=result[1]):
            target[0].assign(target[1], result[1])
    return out
