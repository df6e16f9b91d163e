"""Calls a transform, whatever it takes and returns."""

import importlib
import inspect
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from twincv._planes import Planes, planes_of

Image = NDArray[np.uint8]  # (H, W, 3)

_KEYS = "pixel_values", "image", "img", "inputs"
_REPEATS = 12


class TransformError(ValueError):
    """No plan gives a transform's bytes."""

    step: str
    """The first at which they part: "call", "result", "randomness", "values", "channels", "size",
    "resize" or "padding"."""
    nearest: Any
    """The `Preprocess` that came closest, or None if there is none yet at that step."""


def refusal(step: str, reason: str, nearest: Any = None) -> TransformError:
    text = f"no plan gives the transform's bytes. They part at the {step}: {reason}"
    error = TransformError(text if nearest is None else f"{text}. The nearest is {nearest!r}")
    error.step, error.nearest = step, nearest
    return error


def _on_an_image(transform: Callable[..., Any]) -> Callable[[Any], Any]:
    """Albumentations and Ultralytics take a keyword, and OpenMMLab a dict."""
    package = type(transform).__module__.partition(".")[0]
    if package in ("mmcv", "mmengine"):
        return lambda image: transform({"img": image})
    by_keyword = package == "albumentations"
    with suppress(TypeError, ValueError):
        by_keyword |= "image" in list(inspect.signature(transform).parameters)[1:]
    return (lambda image: transform(image=image)) if by_keyword else transform


class BlackBox:
    def __init__(self, transform: Callable[..., Any], kind: str) -> None:
        self._call = _on_an_image(transform)
        self.kind = kind
        self.given_dtype = ""
        self.layout: str | None = None  # That of the first result, since later ones may be tiny.
        self.error: Exception | None = None  # The last that it raised.

    def __call__(self, image: Image) -> Planes | None:
        """None if the transform refuses the image."""
        given: Any = np.array(image, order="C")  # It may write to its input.
        if self.kind == "pillow":
            given = importlib.import_module("PIL.Image").fromarray(given)
        elif self.kind == "torch":
            given = importlib.import_module("torch").from_numpy(given).permute(2, 0, 1).contiguous()
        try:
            result = self._call(given)
        except Exception as error:  # noqa: BLE001
            self.error = error
            return None
        if isinstance(result, Mapping):
            result = next((result[key] for key in _KEYS if key in result), result)
        if isinstance(result, list | tuple) and len(result) == 1:
            result = result[0]
        if 0 in getattr(result, "shape", ()):
            return None
        try:
            planes = planes_of("it", result, self.layout)
        except (TypeError, ValueError) as error:
            raise refusal("result", str(error)) from None
        if self.layout is None:
            self.given_dtype, self.layout = planes.given_dtype, planes.layout
        elif planes.given_dtype != self.given_dtype:
            raise refusal("result", f"it is {self.given_dtype} or {planes.given_dtype} by turns")
        return planes

    def refuse_if_random(self, image: Image, result: Planes, nearest: Any = None) -> None:
        for _ in range(_REPEATS):
            if (again := self(image)) is None or not again.equals(result):
                reason = "it gives other results for the same image. Give the one for evaluation"
                raise refusal("randomness", reason, nearest)
