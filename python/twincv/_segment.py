"""From a model's logits or depths to the pixels of its frames."""

from collections.abc import Sequence
from typing import Any

from twincv import _core, _maps
from twincv._options import Placement, Size

_FILTERS = {"bilinear": "linear", "bicubic": "cubic"}


def _run(
    maps: _maps.Maps, sizes: Any, dtype: Any, interpolation: str | None, out: Any, *where: Any
) -> list[Any]:
    count = maps.images
    if sizes is None:
        sizes = maps.sizes()
    elif maps.placements:
        raise ValueError("both placements and sizes are given; expected one of them")
    elif hasattr(sizes, "__len__") and all(
        hasattr(each, "__len__") and getattr(each, "ndim", 1) for each in sizes
    ):
        sizes = [_maps.pair("a size", each) for each in sizes]
    else:
        sizes = [_maps.pair("sizes", sizes)] * count
    for name, given in ("sizes", sizes), ("out", sizes if out is None else out):
        if len(given) != count:
            raise ValueError(
                f"{name} has {len(given)} entries; expected one for each of {count} images"
            )
    results = _core.restore(maps, sizes, dtype, interpolation, out, *where)
    return results if out is None else list(out)


def segment(
    logits: Any,
    placements: Sequence[Placement] | None = None,
    *,
    sizes: Size | Sequence[Size] | None = None,
    tensor_size: int | Size | None = None,
    layout: str = "nchw",
    dtype: Any = "int32",
    out: Any = None,
    stream: Any = None,
    backend: str | None = None,
) -> list[Any]:
    """Upsamples logits linearly and takes their argmax, in one pass, to an (H, W) for each frame.

    Args:
        logits: (B, classes, h, w) of float32, float16 or bfloat16, or a model's output.
        placements: From the plan that made the model's input. A result covers its placement's
            source. Pixels that a crop has hidden from the model get -1, or 255.
        sizes: In place of placements, if the frames were only stretched: a (width, height) for all,
            or for each.
        tensor_size: That of the model's input, if the placements have lost it.
        layout: "nchw" or "nhwc".
        dtype: "int32", or "uint8" for up to 256 classes.
        out: A list of arrays, or one with an axis for the frames.
    """
    maps = _maps.read("logits", logits, layout, placements, tensor_size)
    return _run(maps, sizes, dtype, None, out, stream, backend)


def restore(
    maps: Any,
    placements: Sequence[Placement] | None = None,
    interpolation: str = "cubic",
    *,
    sizes: Size | Sequence[Size] | None = None,
    tensor_size: int | Size | None = None,
    out: Any = None,
    stream: Any = None,
    backend: str | None = None,
) -> list[Any]:
    """The way back of `segment` for depths or other values, as float32. Hidden pixels get NaN.

    `maps` is (B, h, w) or (B, 1, h, w). `interpolation` is "cubic", as for DPT and Depth Anything,
    or "linear".
    """
    shape: Sequence[int] = getattr(maps, "shape", ())
    layout = "nhwc" if len(shape) == 4 and shape[1] != 1 and shape[3] == 1 else "nchw"
    placed = _maps.read("maps", maps, layout, placements, tensor_size)
    name = _FILTERS.get(str(interpolation).lower(), str(interpolation))
    return _run(placed, sizes, "float32", name, out, stream, backend)
