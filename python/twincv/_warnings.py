"""Input that is probably a mistake."""

import sys
import warnings
from types import FrameType


class InputWarning(UserWarning):
    """The call has done what it was asked, but its input looks like a mistake.

    ``warnings.simplefilter("error", twincv.InputWarning)`` turns each into an exception.
    """


class DefaultName(str):
    """A parameter's default, told apart from the same value given on purpose."""


class DefaultNumber(int):
    """The same for a number."""


HWC = DefaultName("hwc")
NHWC = DefaultName("nhwc")
BT601 = DefaultName("bt601")
LIMITED = DefaultName("limited")
GREEDY = DefaultName("greedy")
OPENCV = DefaultName("opencv")


def warn(text: str) -> None:
    """Warns at the line that called the package."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame is not None and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(text, InputWarning, level)
