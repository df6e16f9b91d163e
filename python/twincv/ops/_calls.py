"""Turns a call on traced tensors into an operator. Dynamo traces this code, so it is plain Python.

Each function returns None for a call that no operator takes. That call then goes its usual way,
which ends the graph.
"""

from typing import Any

import numpy as np
import torch

from twincv import _plan_files, _tracing
from twincv._detections import Detections
from twincv._options import Normalization
from twincv._warnings import BT601, HWC, LIMITED, NHWC, OPENCV
from twincv.ops._plans import Placements, tensor_for
from twincv.ops._shapes import frames_of

_OPS = torch.ops.twincv
_DEFAULTS = tuple((each, str(each)) for each in (BT601, LIMITED, OPENCV, HWC, NHWC))


@torch.compiler.assume_constant_result
def _text_of(key: str) -> str:
    return _plan_files.plan_text(_tracing.PLANS[key]._plan)


def _absent(*values: Any) -> bool:
    return all(each is None for each in values)


def _are_tensors(*values: Any) -> bool:
    return all(each is None or isinstance(each, torch.Tensor) for each in values)


def _detached(tensor: Any) -> Any:
    """Results have no gradient, as in eager mode."""
    return tensor.detach() if tensor is not None and tensor.requires_grad else tensor


def _images(images: Any) -> list[Any] | None:
    listed = images if isinstance(images, list) else [images]
    return [_detached(each) for each in listed] if _are_tensors(*listed) else None


def _plain(name: str) -> str:
    """Dynamo cannot take the text of a default, which is of a subclass."""
    for default, text in _DEFAULTS:
        if name is default:
            return text
    return name


def _encoding(names: tuple[Any, ...]) -> str | None:
    if names[0] is BT601 and names[1] is LIMITED and names[2] is OPENCV:
        return ""
    return (
        " ".join([_plain(each) for each in names])
        if all(isinstance(each, str) for each in names)
        else None
    )


def _layout(layout: str) -> str | None:
    return None if layout is HWC else layout


def _floats(values: Any) -> list[float] | None:
    if values is None:
        return None
    return [float(each) for each in (values if isinstance(values, (list, tuple)) else [values])]


def _dtype(dtype: Any) -> str | None:
    if dtype is None or isinstance(dtype, str):
        return dtype and dtype.lower()
    return str(dtype)[len("torch.") :] if isinstance(dtype, torch.dtype) else np.dtype(dtype).name


def _is_size(size: Any) -> bool:
    return (
        isinstance(size, (list, tuple))
        and len(size) == 2
        and not isinstance(size[0], (list, tuple))
    )


def _onnx_node(images: list[Any], plan: str, format: str | None, encoding: str) -> Any:
    like = tensor_for(images, plan, format, encoding)
    attributes = dict(zip(("matrix", "range", "converter"), encoding.split(), strict=False))
    attributes |= {"plan": plan} | ({"format": format} if format else {})
    return torch.onnx.ops.symbolic(
        "twincv::Preprocess", images, attributes, dtype=like.dtype, shape=like.shape, version=1
    )


def preprocess(key: str, images: Any, format: str | None, names: Any, *others: Any) -> Any:
    listed, encoding = _images(images), _encoding(names)
    if listed is None or encoding is None or not _absent(*others):
        return None
    plan, sizes = _text_of(key), []
    for image in listed:
        batch, width, height = frames_of(image.shape, format)
        sizes += [batch[0] if batch else 1, width, height]
    make = _onnx_node if torch.onnx.is_in_onnx_export() else _OPS.preprocess
    return make(listed, plan, format, encoding), Placements(plan, sizes)


def crop(
    key: str, frames: Any, format: str | None, names: Any, lists: Any, size: Any, *others: Any
) -> Any:
    listed, encoding = _images(frames), _encoding(names)
    if listed is None or encoding is None or not _are_tensors(*lists) or not _absent(*others):
        return None
    sides = size if size is None or _is_size(size) else (size, size)
    return _OPS.crop(
        listed, _text_of(key), format, encoding, _detached(lists[0]), *lists[1:], sides
    )


def resize(image: Any, size: Any, scale: Any, interpolation: str, layout: str, *where: Any) -> Any:
    if not _are_tensors(image) or not _absent(*where):
        return None
    factors = _floats(scale if scale is None or _is_size(scale) else (scale, scale))
    return _OPS.resize(_detached(image), size, factors, interpolation, _layout(layout))


def warp(
    image: Any, matrix: Any, perspective: bool, size: Any, options: Any, inverse: bool, *where: Any
) -> Any:
    if not _are_tensors(image) or not _is_size(size) or not _absent(*where):
        return None
    interpolation, border, value, layout = options
    matrix = _detached(torch.as_tensor(matrix, dtype=torch.float64))
    return _OPS.warp(
        _detached(image),
        matrix,
        perspective,
        size,
        interpolation,
        border,
        _floats(value),
        inverse,
        _layout(layout),
    )


def remap(image: Any, map: Any, size: Any, options: Any, map_options: Any, *where: Any) -> Any:
    parts = map if isinstance(map, tuple) else (map,)
    if (
        not _are_tensors(image, *parts)
        or not (size is None or _is_size(size))
        or not _absent(*where)
    ):
        return None
    interpolation, border, value, layout = options
    pairs = _detached(torch.stack(parts, -1) if len(parts) == 2 else map)
    sides = (pairs.shape[-2], pairs.shape[-3]) if size is None else size
    return _OPS.remap(
        _detached(image),
        pairs,
        sides,
        interpolation,
        border,
        _floats(value),
        *map_options,
        _layout(layout),
    )


def convert_color(
    image: Any,
    source: Any,
    destination: str,
    names: Any,
    chroma: str,
    dtype: Any,
    size: Any,
    background: Any,
    *where: Any,
) -> Any:
    encoding = _encoding(names)
    if not _are_tensors(image) or source is None or encoding is None or not _absent(size, *where):
        return None
    return _OPS.convert_color(
        _detached(image), source, destination, encoding, chroma, _dtype(dtype), _floats(background)
    )


def convert_tensor(
    tensor: Any,
    source_layout: str,
    layout: str | None,
    dtype: Any,
    crop: Any,
    channels: Any,
    normalization: Normalization,
    mean_image: Any,
    *others: Any,
) -> Any:
    if not _are_tensors(tensor, mean_image) or not _absent(*others):
        return None
    steps = [
        _floats(getattr(normalization, name))
        for name in ("mean", "std", "divisor", "factor", "scale")
    ]
    layouts = _plain(source_layout), _plain(source_layout if layout is None else layout)
    taken = None if channels is None else list(channels)
    return _OPS.convert_tensor(
        _detached(tensor), *layouts, _dtype(dtype), crop, taken, _detached(mean_image), *steps
    )


def detect(
    head: Any, options: dict[str, Any], nms: Any, limit: Any, placements: Any, *others: Any
) -> Any:
    classes = options["classes"]
    if (
        head.ndim not in (2, 3)
        or not _absent(options["top_k"], *others)
        or isinstance(classes, (torch.Tensor, np.ndarray))
    ):
        return None
    if isinstance(placements, Placements):
        plan, sizes = placements.plan, placements.sizes
    else:
        plan, sizes = (
            None,
            [number for each in placements or [] for rect in each for number in rect],
        )
        if isinstance(placements, tuple) or not all(isinstance(each, int) for each in sizes):
            return None
    first = [options[name] for name in ("layout", "num_classes", "multi_label", "max_candidates")]
    kept = classes if classes is None else [classes] if isinstance(classes, int) else list(classes)
    rest = options["score_threshold"], kept, options["keypoint_values"], *(nms or (0.0, False, ""))
    return Detections(
        *_OPS.detect(
            _detached(head if head.ndim == 3 else head[None]), *first, limit, *rest, plan, sizes
        )
    )


def nms(
    boxes: Any, scores: Any, threshold: float, classes: Any, method: str, limit: Any, *others: Any
) -> Any:
    if not _are_tensors(boxes, scores, classes) or boxes.ndim != 2 or not _absent(*others):
        return None
    return _OPS.nms(_detached(boxes), _detached(scores), threshold, classes, method, limit)
