"""Finds out what another pipeline did to an image."""

import os
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from twincv import _arrays, _core, _files, _plan_files
from twincv._frameworks import is_instance
from twincv._operations import resize
from twincv._options import Names
from twincv._planes import planes_of
from twincv._preprocess import Preprocess
from twincv._warnings import BT601, HWC, LIMITED, OPENCV

_OTHER_READER = {
    "rgb": ("opencv", "as OpenCV does, which turns a photo upright"),
    "bgr": ("pillow", "as Pillow does, which leaves a turned photo as it is stored"),
}


@dataclass(frozen=True)
class Identification:
    """``print`` says in words what the pipeline does, and how it differs from a plan."""

    interpolation: str | None
    """The closest, or None if even that is off by more than a step of an 8-bit pixel."""
    exact: list[str]
    """All that give the very same values. Several do on a plain image, or at some ratios."""
    differences: dict[str, float]
    """For a plain resize: each interpolation's largest difference, the closest first."""
    plan: Preprocess | None = field(default=None, compare=False)
    """The closest to the pipeline, for images of the source's size. None if nothing fits."""
    is_exact: bool = field(default=False, compare=False)
    """Whether that gives every value of the tensor."""
    causes: dict[str, str] = field(default_factory=dict, compare=False)
    """How the pipeline differs from the given plan, by causes such as "filter" or "pad value"."""
    _text: str = field(default="", repr=False, compare=False)

    def __str__(self) -> str:
        return self._text.rstrip() or repr(self)


def _compare_filters(source: Any, resized: Any, layout: str) -> Identification:
    before, after = _arrays.to_numpy("source", source), _arrays.to_numpy("resized", resized)
    if np.ndim(before) < 2 or np.ndim(before) != np.ndim(after):
        shapes = f"source has shape {np.shape(before)} and resized {np.shape(after)}"
        raise ValueError(f"{shapes}; expected images with the same axes")
    types = [_arrays.numbers("image", image)[6] for image in (source, resized)]
    if types[0] != types[1]:
        raise TypeError(f"source is {types[0]} and resized is {types[1]}; expected one dtype")
    channels_last = after.ndim > 2 and _core.has_channels_last(before.shape, layout)
    height, width = after.shape[-3:-1] if channels_last else after.shape[-2:]

    errors: dict[str, tuple[float, float]] = {}
    for name in _core.interpolations():
        ours = _arrays.to_numpy("result", resize(source, (width, height), name, layout=layout))
        if ours.shape != after.shape:
            raise ValueError(f"resized has shape {after.shape}; expected {ours.shape}")
        same = (ours == after) | (np.isnan(ours) & np.isnan(after))
        error = np.abs(ours[~same].astype(np.float64) - after[~same])
        error[np.isnan(error)] = np.inf
        errors[name] = float(error.sum()), float(error.max(initial=0))

    differences = {name: errors[name][1] for name in sorted(errors, key=errors.__getitem__)}
    closest = next(iter(differences))
    step = 1.0
    if types[0] != "uint8":
        step = float(np.abs(before[np.isfinite(before)].astype(np.float64)).max(initial=0)) / 255
    exact = [name for name, difference in differences.items() if difference == 0]
    # Some builds of OpenCV come closer to PyTorch's cubic, which would have been exact.
    if not exact and closest.endswith("bicubic_no_antialias") and differences["cubic"] <= step:
        closest = "cubic"
    return Identification(closest if differences[closest] <= step else None, exact, differences)


def _loaded(value: Any) -> Any:
    """The array of a .npy file. Anything else stays as it is."""
    is_npy = isinstance(value, str | os.PathLike) and os.fsdecode(value).lower().endswith(".npy")
    if not is_npy:
        return value
    with _plan_files.naming(value):
        return np.load(value)


def _readings(file: Any, reader: Preprocess) -> tuple[list[Any], list[str]]:
    """A file as the plan reads it and, if that differs, as the other reader does."""
    options, contents = reader.options, _files.entry(file)
    other, description = _OTHER_READER[options["input_order"]]
    own, background = "pillow" if other == "opencv" else "opencv", options["background"]
    first = _files.read_image(contents, own, background=background)
    second = _files.read_image(contents, other, background=background)[..., ::-1]
    return ([first], []) if np.array_equal(first, second) else ([first, second], [description])


def _search(
    source: Any, tensor: Any, layout: str, plan: Preprocess | None, format: Any, encoding: Any
) -> Identification:
    reader = Preprocess(input_order="rgb") if plan is None else plan
    images, descriptions = _readings(source, reader) if _files.is_file(source) else (source, [])
    shape: tuple[int, ...] = getattr(source, "shape", ())
    is_planar = layout is not HWC and not _core.has_channels_last((3, 3, 3), layout)
    if format is None and len(shape) > 2 and shape[-3] == 3 and (is_planar or shape[-1] > 4):
        format = reader.options["input_order"] + "_planar"
    frames = *reader._inputs.prepare(images, format, None, None, "cpu", None), encoding
    planes = planes_of("resized", tensor, "nchw" if is_planar else None)
    arguments = planes.values, planes.dtype, planes.layout, plan is not None, None
    found = _core.identify(reader._plan, frames, descriptions, *arguments)
    if "plan" not in found:
        return Identification(None, [], {}, _text=found["text"])
    return Identification(
        found["filters"][0] if found["residual"] <= 1 else None,
        found["filters"] if found["is_exact"] else [],
        {},
        Preprocess(**found["plan"]),
        found["is_exact"],
        found["causes"],
        found["text"],
    )


def identify(
    source: Any,
    resized: Any,
    *,
    layout: str = HWC,
    plan: Any = None,
    format: str | None = None,
    matrix: Names = BT601,
    range: Names = LIMITED,
    converter: Names = OPENCV,
) -> Identification:
    """Finds what a pipeline did to `source` to make the tensor `resized`.

    `source` is one 8-bit image or YUV frame, as a plan takes it. Either may also be an image file
    or a .npy file. `plan` is a `Preprocess` or a plan file to compare the pipeline with; without
    one, arrays are RGB. `format` and the arguments after it are those of a plan's call.

    Images of any type and batches, as for `resize` with its `layout`, get only the interpolation.
    """
    source, resized = _loaded(source), _loaded(resized)
    if _files.is_file(resized):
        resized = _files.read_image(resized)
    if plan is not None and not isinstance(plan, Preprocess):
        plan = Preprocess.load(plan)
    arguments = source, resized, layout, plan, format, (matrix, range, converter)
    if plan is not None or format is not None or _files.is_file(source):
        return _search(*arguments)
    if is_instance(source, "av", "VideoFrame"):
        return _search(*arguments)
    # Each way takes some inputs that the other refuses.
    try:
        plain = _compare_filters(source, resized, layout)
    except (TypeError, ValueError):
        return _search(*arguments)
    try:
        found = _search(*arguments)
    except (TypeError, ValueError):
        return plain
    if found.is_exact and not plain.exact:
        return replace(found, differences=plain.differences)
    return replace(plain, plan=found.plan, is_exact=found.is_exact, _text=found._text)
