"""Finds a detector's head among what a model returns."""

from typing import Any

import numpy as np

from twincv import _arrays
from twincv._frameworks import framework_of


def _shape(value: Any) -> tuple[int, ...]:
    return tuple(getattr(value, "shape", ()))


def field_of(outputs: Any, *names: str) -> Any:
    """The first of these keys or attributes that it has, or None."""
    own = outputs if isinstance(outputs, dict) else getattr(outputs, "__dict__", {})
    return next((own[name] for name in names if own.get(name) is not None), None)


def _among(outputs: Any) -> tuple[Any, Any]:
    """A model's outputs may also hold mask prototypes, of four axes, and what its loss needs."""
    if len(outputs) == 1:
        return split(outputs[0])
    heads = [each for each in outputs if len(_shape(each)) == 3]
    if len(heads) == 1:
        return heads[0], None
    if not heads and outputs and isinstance(outputs[0], list | tuple):
        return split(outputs[0])
    pair = heads[:2] if heads else outputs
    if len(pair) == 2 and len(_shape(pair[0])) > 1 and _shape(pair[0])[:-1] == _shape(pair[1])[:-1]:
        if _shape(pair[1])[-1] == 4:
            return pair[0], pair[1]
        if _shape(pair[0])[-1] == 4:
            return pair[1], pair[0]
    shapes = [
        _shape(each) if hasattr(each, "shape") else type(each).__name__ for each in outputs[:8]
    ]
    raise ValueError(
        f"head is a {type(outputs).__name__} of {shapes}; expected one array of three axes in it "
        "(stack the heads of several images), or DETR's logits (B, N, classes) and boxes (B, N, 4)"
    )


def split(outputs: Any) -> tuple[Any, Any]:
    """The head, and for DETR's logits their boxes."""
    if hasattr(outputs, "shape"):
        return outputs, None
    if isinstance(outputs, list | tuple):
        return _among(outputs)
    logits = field_of(outputs, "logits", "pred_logits")
    return (outputs, None) if logits is None else (logits, field_of(outputs, "pred_boxes"))


def as_array(name: str, values: Any) -> Any:
    """Of a framework that the extension knows."""
    is_known = type(values) is np.ndarray or framework_of(values)
    return values if is_known else _arrays.describe(name, values, False)[1]


def batched(name: str, values: Any) -> Any:
    """An array of three axes."""
    values = as_array(name, values)
    if values.ndim not in (2, 3):
        hint = "; it looks like prototypes, or logits for segment" if values.ndim == 4 else ""
        raise ValueError(
            f"{name} has shape {_shape(values)}; expected three axes, or two for one image{hint}"
        )
    return values if values.ndim == 3 else values[None]
