"""Finds out which filter resized an image."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from twincv import _arrays, _core
from twincv._operations import resize
from twincv._warnings import HWC


@dataclass(frozen=True)
class Identification:
    interpolation: str | None
    """The closest, or None if even that is off by more than a step of an 8-bit pixel."""
    exact: list[str]
    """All that give the very same values. Several do on a plain image, or at some ratios."""
    differences: dict[str, float]
    """Each interpolation's largest difference, the closest first."""


def identify(source: Any, resized: Any, *, layout: str = HWC) -> Identification:
    """Names the interpolation that made `resized` from the whole of `source`.

    Both are images or batches as for `resize`, with one dtype and the same channels.
    """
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
    return Identification(closest if differences[closest] <= step else None, exact, differences)
