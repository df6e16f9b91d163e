"""The single operations."""

import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

from twincv import _arrays, _core, _labels, _pillow, _tracing
from twincv._frameworks import dtype_name
from twincv._options import Names, Normalization, Rect, Size, Values
from twincv._warnings import BT601, HWC, LIMITED, NHWC, OPENCV, DefaultNumber, warn

_PLAIN = Normalization()
_FOR_BYTES = DefaultNumber(255)


def resize(
    image: Any,
    size: Size | None = None,
    interpolation: str = "linear",
    *,
    scale: float | tuple[float, float] | None = None,
    layout: str = HWC,
    out: Any = None,
    stream: Any = None,
    backend: str | None = None,
    device: Any = None,
) -> Any:
    """Resizes to `size`, which is (width, height), or by `scale`, as cv2.resize does by fx and fy.

    `image` is (H, W), (H, W, C), (N, H, W, C) or a list of images of any sizes; with a `layout` of
    "chw" its channels come before its rows. It has any number of channels of uint8, uint16, int16,
    float16 or float32, and the result has the same form. The nearest filters also take masks of
    bool and of any integer type.

    `interpolation` names a filter and the library whose bytes it gives:

    - OpenCV: "nearest", "linear", "area", "lanczos4", and within 1 "cubic". "catmull_rom" is that
      with A = -0.5.
    - Pillow 12: "pillow_nearest", "pillow_box", "pillow_bilinear", "pillow_hamming",
      "pillow_bicubic", "pillow_lanczos". A Pillow image of any mode gets the bytes and the mode of
      ``Image.resize``.
    - Pillow 13: the same with "pillow13_".
    - PyTorch: "torch_nearest", "torch_nearest_exact", and antialiased "torch_bilinear",
      "torch_bicubic" and "torch_lanczos".
    """
    is_plain = type(image) is np.ndarray and image.dtype.char in "BHhef"
    if not is_plain and _tracing.is_traced(image):
        given = size, scale, interpolation, layout, out, stream, backend, device
        if (traced := _tracing.calls().resize(image, *given)) is not None:
            return traced
    if not is_plain and isinstance(interpolation, str):
        name = interpolation.lower()
        if _pillow.has_modes(image) or (name in _labels.NEAREST and _labels.need_carrying(image)):
            listed = isinstance(image, list | tuple)
            where = _arrays.stream_for(image, stream, backend, device, out), backend, None
            results = [
                _resize_alone(each, size, scale, name, layout, *where)
                for each in (image if listed else [image])
            ]
            if out is not None or device is not None:  # A Pillow image's own values, as indices.
                results = [np.asarray(each) if _pillow.is_image(each) else each for each in results]
            return _arrays.deliver(results if listed else results[0], out, stream, device)
        if out is None and device is None and layout is HWC and _pillow.has_images(image):
            return _pillow.resize_rgb(image, size, scale, name, stream, backend, None)
    return _core.resize(image, size, scale, interpolation, layout, out, stream, backend, device)


def _resize_alone(image: Any, size: Any, scale: Any, name: str, layout: str, *where: Any) -> Any:
    """An image of a mode or type that views lack. `where` is as for the extension."""

    def plain(pixels: Any, its_layout: str) -> Any:
        return _core.resize(pixels, size, scale, name, its_layout, None, *where)

    if _pillow.is_image(image):
        return _pillow.resize(image, size, scale, name, *where)
    if name in _labels.NEAREST:
        return _labels.resize(image, layout, plain, where[0])
    return plain(image, layout)


def convert_color(
    image: Any,
    source: str | None,
    destination: str,
    matrix: Names = BT601,
    range: Names = LIMITED,
    *,
    converter: Names = OPENCV,
    chroma: str = "mean",
    dtype: Any = None,
    size: Size | None = None,
    background: Values | None = None,
    out: Any = None,
    stream: Any = None,
    backend: str | None = None,
    device: Any = None,
) -> Any:
    """Converts an image, a batch or a list from one pixel format to another.

    Args:
        source: "gray", "gray_alpha", "rgb", "bgr", "rgba", "bgra", "rgb_planar", "bgr_planar",
            "nv12", "nv21", "i420", "yv12", "i422", "i444", "yuyv" or "uyvy"; with 10 bits, "p010",
            "i010", "i210" or "i410"; or FFmpeg's name, such as "yuv420p". None for PyAV's frames.
        destination: "gray", "rgb", "bgr", "rgba" or "bgra"; from 8 bits that are not YUV, also
            "nv12", "nv21", "i420" or "yv12". Those come as one (H * 3 / 2, W) array or, if a side
            is odd, as a tuple of planes.
        matrix: "bt601", "bt709" or "bt2020".
        range: "limited" or "full".
        converter: "opencv" for the bytes of cv2.cvtColor, or "ffmpeg" for those of
            cv2.VideoCapture and PyAV. Each of these three may be a list, with a name for each
            frame. By default a PyAV frame has its own matrix and range, and "ffmpeg".
        chroma: "mean" of each 2x2 block, or its "top_left" pixel as in OpenCV.
        dtype: For 10 bits: uint8, the default, or uint16.
        size: The frame's (width, height), where the arrays also hold padding.
        background: The RGB colour to blend 8-bit pixels with alpha onto, as Pillow's
            alpha_composite does, for "rgb" or "bgr". By default alpha is dropped.
    """
    arguments = source, destination, (matrix, range, converter), chroma, dtype, size, background
    if type(image) is not np.ndarray and _tracing.is_traced(image):
        traced = _tracing.calls().convert_color(image, *arguments, out, stream, backend, device)
        if traced is not None:
            return traced
    return _core.convert_color(image, *arguments, out, stream, backend, device)


def convert_tensor(
    tensor: Any,
    source_layout: str = NHWC,
    layout: str | None = None,
    dtype: Any = None,
    *,
    count: int | None = None,
    crop: Rect | None = None,
    channels: Sequence[int] | None = None,
    normalization: Normalization = _PLAIN,
    mean_image: Any = None,
    out: Any = None,
    stream: Any = None,
    backend: str | None = None,
    device: Any = None,
) -> Any:
    """Crops, reorders, normalises and converts a tensor in one pass. Values saturate.

    The tensor has four axes, or lacks the first. `out` may be the tensor itself if no value moves.

    Args:
        source_layout: "nhwc" or "nchw".
        layout: The result's, by default the source's.
        dtype: Likewise: uint8, int8, uint16, int16, int32, float16, bfloat16 or float32.
        count: How many images are valid. The others in `out` stay untouched.
        crop: (x, y, width, height).
        channels: Those to take: any number of consecutive ones, or up to four in any order.
        mean_image: One float32 image like the result's, in place of the normalisation's mean.
    """
    valid = out
    if count is not None:
        for batch in [tensor] if out is None else [tensor, out]:
            shape = tuple(getattr(batch, "shape", ()))
            if len(shape) != 4 or not 0 <= operator.index(count) <= shape[0]:
                raise ValueError(f"count is {count}; expected at most the batch of {shape}")
        tensor, valid = tensor[:count], None if out is None else out[:count]
    arguments = source_layout, layout, dtype, crop, channels, normalization, mean_image
    if type(tensor) is not np.ndarray and _tracing.is_traced(tensor):
        traced = _tracing.calls().convert_tensor(tensor, *arguments, out, stream, backend, device)
        if traced is not None:
            return traced
    result = _core.convert_tensor(tensor, *arguments, valid, stream, backend, device)
    return result if out is None else out


def _type_of(image: Any) -> str | None:
    if _tracing.is_traced(image):
        return str(image.dtype)[len("torch.") :]
    if _pillow.is_image(image):
        return f"of mode {image.mode}" if image.mode[0] in "IF" else "uint8"
    return dtype_name(image.dtype) if hasattr(image, "dtype") else None


def normalize(
    image: Any,
    mean: Values,
    std: Values,
    divisor: Values = _FOR_BYTES,
    layout: str = "chw",
    dtype: Any = "float32",
    *,
    out: Any = None,
    stream: Any = None,
    backend: str | None = None,
    device: Any = None,
) -> Any:
    """``(image / divisor - mean) / std``, with the bytes of torchvision's ToTensor and Normalize.

    `image` is (H, W), (H, W, C), (N, H, W, C) or a list, and `layout` is the result's. With "hwc",
    `out` may be the image itself. ToTensor divides only uint8, so give a `divisor` for other types.
    """
    if divisor is _FOR_BYTES and (found := _type_of(_arrays.first_of(image))) not in (
        "uint8",
        None,
    ):
        warn(
            f"image is {found}, and is divided by 255 as if it were uint8. Give divisor=1 for "
            "values from 0 to 1, or whichever divisor is right"
        )
    options = {
        "normalization": Normalization(mean, std, 255 if divisor is _FOR_BYTES else divisor),
        "stream": stream,
        "backend": backend,
        "device": device,
    }
    if not isinstance(image, list | tuple):
        return convert_tensor(image, HWC, layout, dtype, out=out, **options)
    if out is not None and len(out) != len(image):
        raise ValueError(f"out has {len(out)} arrays; expected one for each of {len(image)} images")
    results = [
        convert_tensor(each, HWC, layout, dtype, out=None if out is None else out[i], **options)
        for i, each in enumerate(image)
    ]
    return results if out is None else out
