"""The single operations."""

from typing import Any

from twincv import _core
from twincv._options import Size


def resize(
    image: Any,
    size: Size,
    interpolation: str = "linear",
    *,
    out: Any = None,
    stream: Any = None,
    backend: str | None = None,
) -> Any:
    """Resizes to `size`, which is (width, height).

    `image` is (H, W), (H, W, C), (N, H, W, C) or a list of images of any sizes, and the result has
    the same form. "nearest" and "linear" give the bytes of ``cv2.resize``.
    """
    return _core.resize(image, size, interpolation, out, stream, backend)
