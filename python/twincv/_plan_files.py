"""Plans and processors as files. The library writes them, and checks what is read."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from twincv import _core

FileName = str | bytes | os.PathLike[str]


def read(path: FileName) -> bytes:
    with open(os.fspath(path), "rb") as file:
        return file.read(_core.MAX_PLAN_FILE_BYTES + 1)


@contextmanager
def naming(path: FileName) -> Iterator[None]:
    """Puts a file's name in front of what is wrong with it."""
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{os.fsdecode(path)}: {error}") from None


def plan_options(path: FileName) -> dict[str, Any]:
    with naming(path):
        if (options := _core.read_plan(read(path))) is None:
            raise ValueError("holds a processor, which ImageProcessor or VideoProcessor loads")
    return options


def processor_fields(path: FileName, kind: str) -> dict[str, Any]:
    text = read(path)
    with naming(path):
        if _core.read_plan(text) is not None:
            raise ValueError("holds a plan, which Preprocess loads")
        fields: dict[str, Any] = json.loads(text)["processor"]
        if (own := "video" if fields["video"] else "image") != kind:
            raise ValueError(f"holds what {own.title()}Processor loads")
    return fields


def _background(plan: _core.Plan) -> Any:
    background = plan.arguments()["background"]
    if background is not None and np.shape(background) != (3,):
        raise ValueError(f"background is {background!r}; expected (red, green, blue) for a file")
    return background


def save_plan(plan: _core.Plan, path: FileName) -> None:
    _core.save_plan(plan, _background(plan), os.fsencode(path))


def plan_text(plan: _core.Plan) -> str:
    return _core.plan_text(plan, _background(plan))
