"""The images that transformers takes, as the extension takes them."""

import base64
import os
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from twincv import _arrays, _files, _pillow
from twincv._frameworks import is_instance

Entry = tuple[Any, str | None]  # An image or a batch of them, and its format.

_WHITE = 255, 255, 255
_PACKED = "rgb", "bgr", "gray", "ya8", "yuyv", "uyvy"  # How the formats without planes begin.
_LAYOUTS = {None: None, "channels_first": True, "channels_last": False}


def _contents(source: Any) -> Any:
    """Text may also be a URL, or a file in base64, which is longer than a file's name can be."""
    if not isinstance(source, str):
        return source
    if source.startswith(("http://", "https://")):
        import urllib.request

        with urllib.request.urlopen(source) as response:
            return response.read()
    if source.startswith("data:image/"):
        return base64.b64decode(source.partition(",")[2])
    is_base64 = len(source) > 64 and "." not in source and not os.path.exists(source)
    return base64.b64decode(source) if is_base64 else source


def _with_files(value: Any, function: Callable[[Any], Any]) -> Any:
    """Nested lists, with the function's result in the place of each file."""
    if isinstance(value, list):
        return [_with_files(each, function) for each in value]
    if isinstance(value, tuple):
        return tuple(_with_files(each, function) for each in value)
    return function(value) if _files.is_file(value) else value


def fetch(images: Any, **where: Any) -> Any:
    """Decodes the files in nested lists, all at once, to views of the shape (3, H, W)."""
    files: list[Any] = []
    _with_files(images, files.append)
    if not files:
        return images
    decoded = iter(_files.read_image(list(map(_contents, files)), upright=True, **where))
    return _with_files(images, lambda _: next(decoded).swapaxes(1, 2).swapaxes(0, 1))


def _has_dense_rows(image: Any) -> bool:
    if hasattr(image, "stride"):
        return bool(image.stride(-1) == 1)
    return not hasattr(image, "strides") or bool(image.strides[-1] == image.itemsize)


class Reader(NamedTuple):
    """What a processor's settings and a call say about its images."""

    name: str
    on_pillow: bool
    converts: bool  # do_convert_rgb
    layout: Any  # input_data_format
    format: str | None
    stream: Any

    def is_list(self, value: Any) -> bool:
        """A tuple is a frame's planes, if the format has those."""
        if not isinstance(value, tuple):
            return isinstance(value, list)
        return self.format is None or str(self.format).lower().startswith(_PACKED)

    def groups(self, images: Any) -> tuple[list[list[Entry]], bool]:
        """The images of each sample, and whether the caller has named samples."""
        if not self.is_list(images):
            return [[self.entry(images)]], False
        are_samples = [self.is_list(each) or getattr(each, "ndim", 0) == 4 for each in images]
        if not any(are_samples):
            return [list(map(self.entry, images))], False
        if not all(are_samples):
            raise ValueError("images holds both images and lists; expected a list for each sample")
        return [
            list(map(self.entry, each if self.is_list(each) else [each])) for each in images
        ], True

    def entry(self, image: Any) -> Entry:
        if self.format is None and len(getattr(image, "shape", ())) > 2:
            return self._array(image)
        if _pillow.is_image(image):
            if image.mode not in ("RGB", "L"):
                self._check_conversion(f"has the mode {image.mode}", image.has_transparency_data)
            return _pillow.for_plan(image, _WHITE if self.converts else None, True), None
        if is_instance(image, "av", "VideoFrame") and image.format.name in ("rgba", "bgra", "ya8"):
            return self._blended(image.to_ndarray(format="rgba")), "rgb"
        format = str(self.format).lower()
        if format in ("rgba", "bgra"):
            return self._blended(image), format[:3]
        if format in ("gray_alpha", "ya8"):
            return self._blended(image[..., [0, 0, 0, 1]]), "rgb"
        return image, self.format

    def _array(self, image: Any) -> Entry:
        if self.layout not in _LAYOUTS:
            raise ValueError(
                f"input_data_format is {self.layout!r}; expected channels_first or channels_last"
            )
        channels = image.shape[-3]
        # As in transformers, an array that might be either has its channels first.
        if channels in (1, 3, 4) if self.layout is None else _LAYOUTS[self.layout]:
            if channels == 3 and _has_dense_rows(image):
                return image, "rgb_planar"
            image = image.swapaxes(-3, -2).swapaxes(-2, -1)
        return (self._blended(image) if image.shape[-1] == 4 else image), None

    def _check_conversion(self, reason: str, has_alpha: bool) -> None:
        if not self.converts:
            raise ValueError(f"an image {reason}; expected RGB, or do_convert_rgb=True")
        if has_alpha and self.name == "Inkling2ImageProcessor":
            raise ValueError(
                f"an image {reason}; expected no alpha, which Inkling blends onto a checkerboard"
            )

    def _blended(self, image: Any) -> Any:
        """(..., 4) onto white, with the arithmetic of each pipeline."""
        self._check_conversion("has four channels", True)
        description = framework, image, *_, dtype, _ = _arrays.describe("an image", image, False)
        if dtype != "uint8" or image.shape[-1] != 4:
            raise TypeError(
                f"an image has {image.shape[-1]} channels of {dtype}; expected RGBA of uint8"
            )
        with _arrays.on_stream(self.stream, description):
            if self.on_pillow:
                wide = framework.cast(image, "int32")
                color, alpha = wide[..., :3], wide[..., 3:]
                return framework.cast((color * alpha + 127) // 255 + 255 - alpha, "uint8")
            unit = framework.cast(image, "float32") * float(np.float32(1 / 255))
            color, alpha = unit[..., :3], unit[..., 3:]
            return framework.cast(
                (color * alpha + (1 - alpha)) * float(np.float32(255.999)), "uint8"
            )
