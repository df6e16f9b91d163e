"""Pillow images, whose modes say more than their arrays do.

Pillow converts between modes here, which is the same in all its versions. It resamples nothing.
"""

import sys
from contextlib import suppress
from functools import cache
from importlib import metadata
from typing import Any

import numpy as np

from twincv import _core, _foreign, _labels
from twincv._frameworks import PaddedRgb, is_instance
from twincv._warnings import HWC, warn

_WIDE_TYPES = {"I": "i4", "F": "f4"} | dict.fromkeys(["I;16", "I;16L", "I;16B", "I;16N"], "u2")
_FILTERS = {name for name in _core.interpolations() if name.startswith("pillow")}
_PREMULTIPLIED = {"RGBA": "RGBa", "LA": "La"}
_BAND_BYTES = 1 << 19  # A large image is copied by way of bands that stay in the L2 cache.


def is_image(value: Any) -> bool:
    return is_instance(value, "PIL.Image", "Image")


def has_images(images: Any) -> bool:
    """Whether it is, or lists, a Pillow image."""
    kind = getattr(sys.modules.get("PIL.Image"), "Image", ())
    if not isinstance(images, list | tuple):
        return isinstance(images, kind)
    return any(issubclass(each, kind) for each in set(map(type, images)))


def has_modes(images: Any) -> bool:
    """Whether it is, or lists, a Pillow image that is neither plain grey nor RGB."""
    listed = images if isinstance(images, list | tuple) else [images]
    return has_images(images) and any(
        is_image(each) and each.mode not in ("L", "RGB") for each in listed
    )


def _lent(image: Any) -> Any:
    """Raises ValueError for an image in several of Pillow's blocks."""
    capsule = image.__arrow_c_array__()[1]
    address, count = _core.read_arrow_values(capsule)
    values = _foreign.array_at(capsule, address, (count,), None, "u1")
    return values.reshape(image.height, image.width, 4)


def padded(image: Any) -> Any:
    """An RGB image's own memory, or a plain copy of it. Anything else stays as it is."""
    if not (is_image(image) and image.mode == "RGB" and hasattr(image, "__arrow_c_array__")):
        return image
    image.load()
    width, height = image.size
    allocator = sys.modules["PIL.Image"].core
    rows = min(allocator.get_block_size(), _BAND_BYTES) // (4 * width or 1)
    # Pillow's export crashes on an image that maps another's memory, and ignores padded rows.
    if image.readonly or allocator.get_alignment() > 4 or 0 in (width, height, rows):
        return image
    with suppress(ValueError):
        return _lent(image).view(PaddedRgb)
    with suppress(ValueError):
        pixels = np.empty((height, width, 4), np.uint8)
        for top in range(0, height, rows):
            pixels[top : top + rows] = _lent(image.crop((0, top, width, min(top + rows, height))))
        return pixels.view(PaddedRgb)
    return image


@cache
def installed_version() -> int:
    """Pillow's major version, or 0. It decides a warning, never a result."""
    try:
        version = getattr(sys.modules.get("PIL"), "__version__", None) or metadata.version("pillow")
    except metadata.PackageNotFoundError:
        return 0
    return int(version.partition(".")[0])


def for_plan(image: Any, background: Any, takes_bytes: bool) -> Any:
    """As a training pipeline's conversion to RGB leaves it. Other objects stay as they are."""
    if not is_image(image):
        return image
    if image.mode in _WIDE_TYPES and (takes_bytes or background is not None):
        return image.convert("RGB")
    if background is None or not image.has_transparency_data:
        return padded(image)
    pillow = sys.modules["PIL.Image"]
    return pillow.alpha_composite(pillow.new("RGBA", image.size, background), image.convert("RGBA"))


def like(image: Any, planes: Any) -> Any:
    """An image with these 8-bit bands, and the mode and palette of another."""
    pillow = sys.modules["PIL.Image"]
    result = pillow.merge(
        "LA" if image.mode == "PA" else image.mode if len(planes) > 1 else "L",
        [pillow.fromarray(plane) for plane in planes],
    )
    if image.mode in ("P", "PA") and image.palette is not None:
        result.putpalette(image.getpalette(image.palette.mode), image.palette.mode)
    result.info = image.info.copy()
    return result


def _resize_wide(image: Any, size: Any, interpolation: str, *where: Any) -> Any:
    is_nearest = interpolation.endswith("nearest")
    if image.mode in ("I;16B", "I;16N") and not is_nearest:
        warn(
            f"Pillow resamples the mode {image.mode} with its bytes swapped, and so does this "
            'filter. For meaningful values, convert the image to the mode "I" first'
        )
    dtype = np.dtype(_WIDE_TYPES[image.mode]).newbyteorder(">" if image.mode == "I;16N" else "<")
    pixels = np.frombuffer(image.tobytes(), dtype).reshape(image.size[::-1])
    resized = _core.resize_in_float64(pixels, size, interpolation, *where)
    return sys.modules["PIL.Image"].frombytes(
        image.mode, resized.shape[::-1], resized.astype(dtype).tobytes()
    )


def resize(image: Any, size: Any, scale: Any, interpolation: str, *where: Any) -> Any:
    """One image of any mode. `where` is the stream, the backend and None."""

    def plain(pixels: Any, layout: str) -> Any:
        return _core.resize(pixels, size, scale, interpolation, layout, None, *where)

    is_nearest = interpolation in _labels.NEAREST
    if interpolation not in _FILTERS or size is None or scale is not None:
        if is_nearest and image.mode == "I":
            labels = _labels.resize(np.asarray(image), "hwc", plain, None)
            return sys.modules["PIL.Image"].fromarray(labels)
        if not is_nearest or image.mode not in ("P", "PA"):
            return plain(image, "hwc")
    if image.mode in _WIDE_TYPES:
        return _resize_wide(image, size, interpolation, *where)
    if (
        image.mode in ("1", "P") and not is_nearest
    ):  # Pillow takes nearest for these, whatever is asked.
        return resize(image, size, scale, "pillow_nearest", *where)
    if image.mode == "1":
        return sys.modules["PIL.Image"].fromarray(np.asarray(plain(image, "hwc")) != 0)
    if image.mode in _PREMULTIPLIED and not is_nearest and not np.array_equal(size, image.size):
        premultiplied = image.convert(_PREMULTIPLIED[image.mode])
        return resize(premultiplied, size, scale, interpolation, *where).convert(image.mode)
    return like(image, plain([np.asarray(band) for band in image.split()], "hwc"))


def resize_rgb(images: Any, size: Any, scale: Any, interpolation: str, *where: Any) -> Any:
    """A grey or RGB image, or a list with some. `where` is the stream, the backend and None."""
    listed = isinstance(images, list | tuple)
    sources = [padded(each) for each in (images if listed else [images])]
    if not all(isinstance(each, PaddedRgb) for each in sources):
        return _core.resize(images, size, scale, interpolation, HWC, None, *where)
    arrays = [np.asarray(each) for each in sources]
    results = []
    for pixels in _core.resize(arrays, size, scale, interpolation, HWC, None, *where):
        results.append(sys.modules["PIL.Image"].new("RGB", pixels.shape[1::-1], None))
        results[-1].frombytes(pixels, "raw", "RGBX")
    return results if listed else results[0]
