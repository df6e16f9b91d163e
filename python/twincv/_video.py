"""PyAV's frames, whose planes are read where they lie."""

from typing import Any

from twincv import _foreign
from twincv._warnings import warn

# FFmpeg's numbers. swscale takes BT.601 where a stream names none.
_MATRICES = {0: "bt601", 1: "bt709", 2: "bt601", 5: "bt601", 6: "bt601", 9: "bt2020"}
_FULL_RANGE = 2

_PACKED = {"gray": 1, "ya8": 2, "yuyv422": 2, "uyvy422": 2, "rgb24": 3, "bgr24": 3}
_PACKED |= {"rgba": 4, "bgra": 4}
_PAIRED = "nv12", "nv21", "p010le"
_PLANAR = [f"yuv{chroma}p{bits}" for chroma in (420, 422, 444) for bits in ("", "10le")]


def describe(name: str, frame: Any, has_matrix: bool) -> tuple[Any, str, str, str]:
    """Its array or tuple of planes, and the names of its format, matrix and range."""
    format = frame.format.name.replace("yuvj", "yuv")
    if format not in _PACKED and format not in _PAIRED and format not in _PLANAR:
        raise ValueError(
            f'{name} is a frame of "{frame.format.name}"; expected 8-bit RGB or grey, or YUV '
            "4:2:0, 4:2:2 or 4:4:4 of 8 or 10 bits, in host memory. Try its reformat()"
        )
    is_yuv = format not in _PACKED or format.endswith("422")
    if is_yuv and frame.colorspace not in _MATRICES and not has_matrix:
        raise ValueError(
            f"{name} has FFmpeg's colour space {frame.colorspace}; expected BT.601, BT.709 or "
            "BT.2020, or a matrix= in its place"
        )
    if getattr(frame, "rotation", 0):
        warn(
            "a video frame asks to be shown turned. cv2.VideoCapture turns such frames, but PyAV "
            "and twincv do not. Turn it with PyAV's transpose filter, or pass its to_ndarray()"
        )
    size = 2 if format.endswith("10le") else 1
    planes = []
    for index, plane in enumerate(frame.planes):
        channels = _PACKED.get(format, 2 if index and format in _PAIRED else 1)
        shape = plane.height, frame.width if index == 0 else plane.width, channels
        strides = plane.line_size, channels * size, size
        pixels = _foreign.array_at(frame, plane.buffer_ptr, shape, strides, f"u{size}")
        planes.append(pixels[..., 0] if channels == 1 else pixels)
    is_full = is_yuv and (frame.color_range == _FULL_RANGE or format != frame.format.name)
    return (
        planes[0] if format in _PACKED else tuple(planes),
        format,
        _MATRICES.get(frame.colorspace, "bt601") if is_yuv else "bt601",
        "full" if is_full else "limited",
    )
