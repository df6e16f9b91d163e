"""The single operations."""

from typing import Any

from twincv import _arguments, _core, _images
from twincv._call import Call
from twincv._options import Size


def _outs(out: Any, count: int, is_list: bool) -> list[Any]:
    if out is None or not is_list:
        return [out] * count
    if not hasattr(out, "__len__") or len(out) != count:
        raise ValueError(f"out must have an array for each of {count} images")
    return list(out)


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
    width, height = _arguments.size("size", size)
    sources, is_list = _images.parse("image", image, None)
    with Call(_images.arrays_of(sources), backend, stream) as call:
        source_batch = _images.inputs(call, sources)
        views: list[_core.View] = []
        results, pitch = [], 0
        for frames, each_out in zip(sources, _outs(out, len(sources), is_list), strict=True):
            source = frames.arrays[0]
            rows = 0 if frames.count is None else 1
            shape = (*source.shape[:rows], height, width, *source.shape[rows + 2 :])
            array, result = call.output(each_out, shape, source.dtype, frames.row_axes(source))
            planes, pitch = (array.address, array.strides[rows]), array.strides[0]
            views.append((width, height, frames.format, source.dtype, planes))
            results.append(result)
        interpolation = _arguments.text("interpolation", interpolation)
        _core.resize(call.context, source_batch, (views, source_batch[1], pitch), interpolation)
    if out is not None:
        return out
    results = [call.framework.result(result, True) for result in results]
    return results if is_list else results[0]
