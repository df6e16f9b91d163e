"""The operators of plans. `plan` is the text of a plan file."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import torch
from torch import Tensor

from twincv import _core
from twincv._options import Placement
from twincv._preprocess import Preprocess
from twincv.ops._shapes import encoding_of, frames_of


@lru_cache(64)
def plan_of(text: str) -> Preprocess:
    if (options := _core.read_plan(text.encode())) is None:
        raise ValueError("plan holds a processor; expected a plan")
    return Preprocess(**options)


def place(plan: str, sizes: Sequence[int]) -> list[Placement]:
    """`sizes` has a count, a width and a height for each run of images."""
    runs = zip(sizes[::3], sizes[1::3], sizes[2::3], strict=True)
    return plan_of(plan)._plan.measure(
        [(width, height) for count, width, height in runs for _ in range(count)]
    )[0]


@dataclass(frozen=True, eq=False)
class Placements(Sequence[Placement]):
    """What a graph has in place of a list of placements, whose sizes it may not know yet."""

    plan: str
    sizes: list[int]

    @torch.compiler.disable
    def _listed(self) -> list[Placement]:
        return place(self.plan, self.sizes)

    def __len__(self) -> int:
        return sum(self.sizes[::3])

    def __getitem__(self, index: Any) -> Any:
        return self._listed()[index]

    def __iter__(self) -> Any:
        return iter(self._listed())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and self._listed() == list(other)


def _tensor(like: Tensor, plan: str, count: Any, size: Sequence[Any] | None) -> Tensor:
    options = plan_of(plan).options
    if (size := size or plan_of(plan)._plan.fixed_size()) is None:
        raise ValueError(
            "size is None; expected (width, height), since the plan has no size of its own"
        )
    channels, sides = [1 if options["channels"] == "gray" else 3], [size[1], size[0]]
    axes = channels + sides if options["layout"] == "nchw" else sides + channels
    return like.new_empty([count, *axes], dtype=getattr(torch, options["dtype"]))


def _count(images: Sequence[Tensor], format: str | None) -> Any:
    return sum((*frames_of(each.shape, format).batch, 1)[0] for each in images)


def _listed(images: Sequence[Tensor]) -> Any:
    return images[0] if len(images) == 1 else list(images)


@torch.library.custom_op("twincv::preprocess", mutates_args=())
def preprocess(images: Sequence[Tensor], plan: str, format: str | None, encoding: str) -> Tensor:
    return plan_of(plan)(_listed(images), format, **encoding_of(encoding))[0]


@preprocess.register_fake
def tensor_for(images: Sequence[Tensor], plan: str, format: str | None, encoding: str) -> Tensor:
    own = plan_of(plan)._plan
    # Without a size of the plan's own, a graph serves only the sizes that it was traced with.
    frames = (frames_of(each.shape, format) for each in images)
    size = (
        own.fixed_size() or own.measure([(int(each.width), int(each.height)) for each in frames])[1]
    )
    return _tensor(images[0], plan, _count(images, format), size)


@torch.library.custom_op("twincv::crop", mutates_args=())
def crop(
    frames: Sequence[Tensor],
    plan: str,
    format: str | None,
    encoding: str,
    boxes: Tensor,
    indices: Tensor | None,
    counts: Tensor | None,
    size: Sequence[int] | None,
) -> Tensor:
    options: dict[str, Any] = {
        "counts": counts,
        "size": size and tuple(size),
        "format": format,
    } | encoding_of(encoding)
    return plan_of(plan).crop(_listed(frames), boxes, indices, **options)


@crop.register_fake
def _(
    frames: Sequence[Tensor],
    plan: str,
    format: str | None,
    encoding: str,
    boxes: Tensor,
    indices: Tensor | None,
    counts: Tensor | None,
    size: Sequence[int] | None,
) -> Tensor:
    return _tensor(frames[0], plan, boxes.numel() // 4, size)
