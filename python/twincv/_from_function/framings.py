"""The geometries that fit what a survey has seen, the simplest first."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from twincv import _core
from twincv._from_function.survey import Sighting
from twincv._options import (
    ExplicitFit,
    Fit,
    Geometry,
    Letterbox,
    Placement,
    ShortSide,
    ShortSideCrop,
    Size,
    Stretch,
)

Rows = NDArray[np.int32]

# The columns of `place`.
OUTPUT, SOURCE, RESIZED, CONTENT = slice(0, 2), slice(2, 6), slice(6, 10), slice(10, 14)

_ROUNDINGS = "half_to_even", "half_up", "down", "up", "down_by_aspect", "down_by_division"
_SIDE_ROUNDINGS = sorted(_ROUNDINGS, key="down_by_aspect".__ne__)
_STRIDES = [*range(1, 65), 96, 128, 256]


class Framing(NamedTuple):
    geometry: Geometry
    canvas: Size | None = None

    def options(self) -> dict[str, Any]:
        return vars(self.geometry) | {"canvas": self.canvas}


def place(framings: Sequence[Framing], sizes: Any) -> Rows:
    """(framings, sizes, 14): the output's size and the placement, or zeros for a refusal."""
    sides = np.array(sizes, np.int32).reshape(-1, 2)
    packed = _core.place([each.geometry for each in framings], sides)
    rows = np.frombuffer(packed, np.int32).reshape(len(framings), len(sides), 14)
    for own, (_, canvas) in zip(rows, framings, strict=True):
        if canvas is not None:
            fits = (own[:, 0] > 0) & (own[:, OUTPUT] <= canvas).all(1)
            own[:, OUTPUT] = canvas
            own[~fits] = 0
    return rows


def geometry_of(row: Rows) -> Geometry:
    """One that gives that placement and output, on an image of its size."""
    width, height, *source, left, top, new_width, new_height, x, y, columns, rows = row.tolist()
    if columns == 0:  # All is padding.
        return Geometry(ExplicitFit(crop=(-width, -height, width, height)))
    padding = x, y, width - x - columns, height - y - rows
    fit = ExplicitFit((new_width, new_height), (x - left, y - top, columns, rows), padding)
    return Geometry(fit, (source[0], source[1], source[2], source[3]))


class Framings:
    """`placement` is about that of the first sighting. `slack` is how far off it may be."""

    def __init__(self, sightings: list[Sighting], placement: Placement, slack: int) -> None:
        self._sizes = [each.size for each in sightings]
        self._outputs = np.array([each.output for each in sightings])
        self._contents = np.array([each.content for each in sightings])
        self._placement = placement
        self._offsets = sorted(range(-slack, slack + 1), key=abs)
        is_constant = (self._outputs == self._outputs[0]).all()
        self._constant = [sightings[0].output] if is_constant else []

    def all(self) -> list[Framing]:
        fits = *self._plain_fits(), *self._short_sides(), *self._letterboxes(), *self._crops()
        return self._padded([*map(Geometry, fits), *self._of_a_source()])

    def _place(self, fits: Sequence[Fit]) -> Rows:
        return place([Framing(Geometry(fit)) for fit in fits], self._sizes)

    def _padded(self, geometries: list[Geometry]) -> list[Framing]:
        """Those that give the contents, with each padding that then gives the outputs."""
        rows = place([Framing(each) for each in geometries], self._sizes)
        divisor = int(np.gcd.reduce(self._outputs.ravel()))
        multiples = [each for each in range(2, divisor + 1) if divisor % each == 0]
        plain, padded = [], []
        for geometry, own in zip(geometries, rows, strict=True):
            # A slice takes a smaller image, where a plan with a source refuses it.
            taken = own[:, 0] > 0 if geometry.source else np.ones(len(own), bool)
            if not taken[0] or (own[:, CONTENT] != self._contents)[taken].any():
                continue
            outputs, seen = own[taken, OUTPUT], self._outputs[taken]
            if (outputs == seen).all():
                plain.append(Framing(geometry))
            elif self._constant and (outputs <= seen).all():
                padded.append(Framing(geometry, self._constant[0]))
            padded += [
                Framing(replace(geometry, pad_to_multiple=multiple))
                for multiple in multiples
                if (-(-outputs // multiple) * multiple == seen).all()
            ]
        return plain + padded

    def _plain_fits(self) -> Iterator[Fit]:
        x, y, width, height = self._placement.content
        if (x, y) == (0, 0):
            yield Stretch((width, height))
        # Padding to a multiple hides how much there was before it.
        slack = (self._outputs - self._contents[:, :2] - self._contents[:, 2:]).min(0).tolist()
        if (self._contents[:, 2:] == self._sizes).all():
            rights, bottoms = ({*range(min(each, 64) + 1), each} for each in slack)
            for right, bottom in product(sorted(rights), sorted(bottoms)):
                yield ExplicitFit(padding=(x, y, right, bottom))

    def _short_sides(self) -> Iterator[Fit]:
        """Rounding may leave a side one short on every sighting, or one too long on some."""
        short, long = (int(each.max()) for each in np.sort(self._contents[:, 2:]).T)
        longs = [0, long, long + 1, long - 1]
        shorts = dict.fromkeys([short, short + 1, short - 1, *longs[1:]])
        yield from (ShortSide(*each) for each in product(shorts, longs, _SIDE_ROUNDINGS))

    def _letterboxes(self) -> Iterator[Fit]:
        width, height = self._contents[:, 2:].max(0).tolist()
        near = ([side, side + 1, side - 1] for side in (width, height))
        sizes = dict.fromkeys([*self._constant, *product(*near)])
        for size in sizes:
            rules = [
                Letterbox(size, upscale=upscale, rounding=rounding, fixed_height=fixed)
                for fixed, upscale, rounding in product((False, True), (True, False), _ROUNDINGS)
            ]
            matches = (self._place(rules)[..., 12:] == self._contents[:, 2:]).all((1, 2))
            if not (rules := [rule for rule, fits in zip(rules, matches, strict=True) if fits]):
                continue
            paddings: list[dict[str, Any]] = [
                {"anchor": anchor, "stride": stride, "stride_margin": margin}
                for stride, margin in [(0, False), *product(_STRIDES, (False, True))]
                for anchor in ("center", "top_left")
            ]
            tried = [Geometry(replace(rules[0], **each)) for each in paddings]
            passed = {framing.geometry.fit for framing in self._padded(tried)}
            for padding, geometry in zip(paddings, tried, strict=True):
                # On a canvas, a stride at the top left changes nothing.
                is_idle = self._constant and padding["stride"] and padding["anchor"] == "top_left"
                if geometry.fit in passed and not is_idle:
                    yield from (replace(rule, **padding) for rule in rules)

    def _crops(self) -> Iterator[Fit]:
        source, (left, top, width, height), (x, y, columns, rows) = self._placement
        padding = self._padding()
        if source[2:] == (width, height):
            yield ExplicitFit(
                None, (source[0] + x - left, source[1] + y - top, columns, rows), padding
            )
        largest = tuple(self._contents[:, 2:].max(0).tolist())
        for offset, crop in product((0, 1, -1), dict.fromkeys([*self._constant, largest])):
            for rounding, side in product(("half_to_even", "floor", "truncate"), _SIDE_ROUNDINGS):
                yield ShortSideCrop(min(width, height) + offset, crop, rounding, side)
        if source[2:] != self._sizes[0]:
            return
        for wider, taller, right, down in product(self._offsets, repeat=4):
            resized, corner = (width + wider, height + taller), (x - left + right, y - top + down)
            is_whole = (*corner, columns, rows) == (0, 0, *resized)
            yield ExplicitFit(resized, None if is_whole else (*corner, columns, rows), padding)

    def _of_a_source(self) -> Iterator[Geometry]:
        (x, y, width, height), _, content = self._placement
        if (width, height) == self._sizes[0]:
            return
        padding = self._padding()
        fit = ExplicitFit(content[2:], None, padding) if any(padding) else Stretch(content[2:])
        for left, top, right, bottom in product(self._offsets, repeat=4):
            source = x + left, y + top, width + right - left, height + bottom - top
            yield Geometry(fit, source)

    def _padding(self) -> tuple[int, int, int, int]:
        x, y, width, height = self._placement.content
        return x, y, int(self._outputs[0, 0]) - x - width, int(self._outputs[0, 1]) - y - height
