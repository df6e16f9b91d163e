"""Finds the plan that a transform computes, from its results alone.

Flat images give its values, channels and padding (`survey`). Those and one textured image leave a
few geometries (`framings`) and filters. Comparing bytes then drops every candidate that differs,
on seeded shapes and on those where the last candidates would part (`contest`).
"""

from collections.abc import Callable
from typing import Any

from twincv._from_function.black_box import BlackBox, TransformError
from twincv._from_function.contest import Contest
from twincv._from_function.survey import Survey

__all__ = ["TransformError", "find"]


def find(
    make: Callable[..., Any], transform: Callable[..., Any], input: str, input_order: str | None
) -> tuple[dict[str, Any], str]:
    """The plan's options, and what it was checked on. `make` is the plans' constructor."""
    if not callable(transform):
        raise TypeError(f"transform is {transform!r}; expected a function of one image")
    kind, order = str(input).lower(), input_order and str(input_order).lower()
    if kind not in ("pillow", "numpy", "torch"):
        raise ValueError(f'input is {input!r}; expected "pillow", "numpy" or "torch"')
    if order not in (None, "rgb", "bgr") or (order, kind) == ("bgr", "pillow"):
        raise ValueError(f'input_order is {input_order!r}; expected "rgb", or "bgr" for arrays')
    box = BlackBox(transform, kind)
    survey = Survey(make, box, order or (None if kind == "numpy" else "rgb"))
    contest = Contest(make, box, survey)
    contest.run()
    checked = contest.summary()
    if box.given_dtype != survey.options["dtype"]:
        checked += f" Its {box.given_dtype} was first rounded to {survey.options['dtype']}."
    if kind == "numpy" and order is None:
        checked += f" Its arrays are taken to be {survey.options['input_order'].upper()}."
    return contest.winner(), checked
