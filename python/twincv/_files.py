"""Image files."""

import ctypes
import io
import os
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib import metadata
from typing import Any, NamedTuple

from twincv import _core
from twincv._options import Values

_CONTENTS = bytes, bytearray, memoryview
_KINDS = str, os.PathLike, io.IOBase, *_CONTENTS


class ReadError(OSError, ValueError):
    """A file is missing, damaged, too large, or of a kind that twincv does not read."""

    index: int  # In its batch.
    name: str | None  # Its path, if it was given as one.


OnError = Callable[[ReadError], object] | None


class Reading(NamedTuple):
    """One call's options, for the extension."""

    like_opencv: bool
    upright: bool | None
    background: Values | None
    max_pixels: int | None
    on_error: OnError
    hardware: bool

    def report(self, index: int, file: str | bytes, reason: bytes) -> None:
        name = file if isinstance(file, str) else None
        place = f"images[{index}]" + ("" if name is None else f", {name!r}")
        error = ReadError(f"{place}: {reason.decode(errors='replace')}")
        error.index, error.name = index, name
        if self.on_error is None:
            raise error
        self.on_error(error)


def reading(
    reader: str,
    upright: bool | None = None,
    background: Values | None = None,
    max_pixels: int | None = None,
    on_error: OnError = None,
    hardware: bool = True,
) -> Reading:
    name = {"pil": "pillow", "cv2": "opencv"}.get(str(reader).lower(), str(reader).lower())
    if name not in ("pillow", "opencv"):
        raise ValueError(f'reader is {reader!r}; expected "pillow" or "opencv"')
    if on_error is not None and not callable(on_error):
        raise TypeError(f"on_error is {on_error!r}; expected a function, such as a list's append")
    if hardware:
        _load_packaged_nvjpeg()
    return Reading(name == "opencv", upright, background, max_pixels, on_error, hardware)


@cache
def _load_packaged_nvjpeg() -> None:
    """NVIDIA's wheels put it where the loader does not look. Once loaded, it is found by name."""
    for package in "nvidia-nvjpeg", "nvidia-nvjpeg-cu12":
        with suppress(metadata.PackageNotFoundError, OSError):
            for file in metadata.files(package) or ():
                if file.name.startswith("libnvjpeg.so"):
                    ctypes.CDLL(str(file.locate()))


def is_file(value: Any) -> bool:
    """A memoryview of several axes is an array."""
    return isinstance(value, _KINDS) and getattr(value, "ndim", 1) == 1


@cache
def _may_be_file(kind: type) -> bool:
    return issubclass(kind, _KINDS)


def has_files(images: Any) -> bool:
    listed = images if isinstance(images, list | tuple) else [images]
    return any(map(_may_be_file, set(map(type, listed)))) and any(map(is_file, listed))


def entry(value: Any) -> Any:
    """A file as the bytes of its contents or the text of its path. Anything else stays as it is."""
    if not is_file(value):
        return value
    if isinstance(value, io.IOBase):
        if isinstance(value, io.TextIOBase):
            raise TypeError(f'{value!r} is open as text; expected the mode "rb"')
        return bytes(value.read())
    return bytes(value) if isinstance(value, _CONTENTS) else os.fsdecode(value)


def as_stream(file: Any) -> Any:
    """A path as text, or else an open file."""
    source = entry(file)
    return io.BytesIO(source) if isinstance(source, bytes) else source


def read_image(
    file: Any,
    reader: str = "pillow",
    *,
    upright: bool | None = None,
    background: Values | None = None,
    max_pixels: int | None = None,
    on_error: OnError = None,
    hardware: bool = True,
    stream: Any = None,
    backend: str | None = None,
    device: Any = None,
) -> Any:
    """Decodes a JPEG, PNG, WebP, TIFF, BMP or GIF to (H, W, 3) of uint8, or a list on all threads.

    Args:
        file: A path, the file's contents as bytes, or a file that is open; or a list of them.
        reader: "pillow" gives the RGB of ``Image.open(file).convert("RGB")``, and "opencv" the BGR
            of ``cv2.imread(file)``.
        upright: Whether a file's orientation is applied. By default OpenCV applies it, and Pillow
            only a TIFF's.
        background: The RGB colour that transparent pixels are blended onto. By default alpha is
            dropped.
        max_pixels: A file with more is refused from its header. At most, and by default, 2**30.
        on_error: Is called with the `ReadError` of each bad file, which then gives None. By default
            the first is raised.
        hardware: Whether a GPU's JPEG decoder may be used. It gives the same bytes for every sound
            file, but does not notice wrong bits inside the compressed data.
    """
    listed = isinstance(file, list | tuple)
    entries = []
    for index, each in enumerate(file if listed else [file]):
        if getattr(each, "ndim", None) == 1 and str(getattr(each, "dtype", "")).endswith("uint8"):
            each = (each.numpy() if hasattr(each, "numpy") else each).tobytes()
        if not is_file(each):
            name = f"file[{index}]" if listed else "file"
            raise TypeError(f"{name} is a {type(each).__name__}; expected a path or bytes")
        entries.append(entry(each))
    options = reading(reader, upright, background, max_pixels, on_error, hardware)
    images = _core.read_files(entries, options, stream, backend, device)
    return images if listed else images[0]
