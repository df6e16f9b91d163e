"""Compares candidates with the transform until those that are left agree with each other.

A candidate is a pair of a framing and a renderer, which is a plan with a filter and values.
"""

import importlib
import warnings
from collections.abc import Callable, Iterator
from itertools import product
from typing import Any

import numpy as np

from twincv import _core
from twincv._from_function import framings, probes
from twincv._from_function.black_box import BlackBox, Image, TransformError, refusal
from twincv._from_function.framings import CONTENT, OUTPUT, RESIZED, SOURCE, Framing, Rows
from twincv._from_function.survey import Survey
from twincv._operations import resize
from twincv._options import Placement, Size
from twincv._planes import Planes, planes_of
from twincv._warnings import InputWarning

# With fewer pixels than this the search may have stopped short, and a wider contest costs little.
_FEW_PIXELS = 20_000
_IN_PLACE = 0.05  # A smaller residual is only the rounding of the values.
_POOL = 6000, 2000  # The count and the longest side of the sizes on which candidates may part.
_MOST_RIVALS = 64  # Framings that are placed on the pool at a time.
_MOST_QUESTIONS = 200
_LEAST_CHECKED = 10


class Contest:
    def __init__(self, make: Callable[..., Any], box: BlackBox, survey: Survey) -> None:
        self._make, self._box, self._survey = make, box, survey
        self._checked: list[Size] = []
        self._left_out = 0
        is_small = np.prod(survey.main.content[2:]) < _FEW_PIXELS
        is_unsure = bool(is_small and not survey.found.get("is_exact"))
        slack = int(is_unsure and survey.found.get("residual", 1) > _IN_PLACE)
        self._framings = framings.Framings(survey.sightings, survey.found["placement"], slack).all()
        self._values = self._values_of_table()
        self._options = list(self._renderers(is_unsure))
        self._plans = [self._plan(each) for each in self._options]
        self._alive = np.ones((len(self._framings), len(self._options)), bool)
        if not self._framings:
            seen = (f"{size} gives {output}" for size, output, _ in survey.sightings[1:4])
            reason = f"no rule of a plan has it that {', '.join(seen)}"
            raise refusal("size", reason, self._closest_for_one_size())

    def _plan(self, options: dict[str, Any]) -> Any:
        with warnings.catch_warnings(action="ignore", category=InputWarning):
            return self._make(**options)

    def _values_of_table(self) -> dict[str, Any]:
        """A normalisation if one gives the flat images' values, and otherwise those as a table."""
        survey, pixels = self._survey, np.repeat(np.arange(256, dtype=np.uint8), 3)
        shared = {key: survey.options[key] for key in ("channels", "dtype", "layout")}
        for each in _core.find_normalizations(survey.table, shared["dtype"])[:1]:
            ours = self._run(self._plan(shared | {"normalization": each}), pixels.reshape(1, -1, 3))
            if ours.equals(ours._replace(values=survey.table[:, None])):
                return {"normalization": each}
        return {"table": survey.table}

    def _renderers(self, is_unsure: bool) -> Iterator[dict[str, Any]]:
        survey, found = self._survey, self._survey.found
        closest = found.get("filters", [])
        names = (
            closest if found.get("is_exact") else [*dict.fromkeys(closest + _core.interpolations())]
        )
        if all(each.content[2:] == each.size for each in survey.sightings):
            names = names[:1]  # It does not resize.
        is_rounded = "plan" not in found or found["plan"]["resize_on"] == "pixels"
        if is_rounded or is_unsure:
            yield from (survey.options | self._values | {"interpolation": name} for name in names)
        if is_rounded and not is_unsure:
            return
        normalizations = [] if is_rounded else [found["plan"]["normalization"]]
        normalizations += _core.find_normalizations(survey.table, survey.options["dtype"])
        for normalization, resize_on, name in product(
            dict.fromkeys(normalizations), ("scaled", "floats", "normalized"), names
        ):
            if name.startswith("torch_float"):
                own = {"normalization": normalization, "resize_on": resize_on}
                yield survey.options | own | {"interpolation": name}

    def _run(self, plan: Any, image: Any, **options: Any) -> Planes:
        if self._survey.options["dtype"] == "bfloat16":  # NumPy has none.
            image = importlib.import_module("torch").from_numpy(image.copy())
        with warnings.catch_warnings(action="ignore", category=InputWarning):
            return planes_of("result", plan(image, **options)[0], self._survey.options["layout"])

    def _closest_for_one_size(self) -> Any:
        return self._plan(self._survey.found["plan"]) if "plan" in self._survey.found else None

    def winner(self) -> dict[str, Any]:
        framing, renderer = np.argwhere(self._alive)[0]
        return dict(self._options[renderer] | self._framings[framing].options())

    def run(self) -> None:
        survey = self._survey
        rows = framings.place(self._framings, [survey.main.size])[:, 0]
        distances = np.abs(rows[:, 2:] - np.ravel(survey.found["placement"])).sum(1)
        if "plan" in survey.found:
            # The closest comes first, so that a refusal names it.
            order = np.argsort(distances > distances.min(), kind="stable")
            self._framings = [self._framings[index] for index in order]
        self._compare(survey.image, survey.result)
        for size in probes.checked_sizes(survey.main.output):
            self._ask(self._large_enough(size))
        self._part_framings()
        self._part_filters()
        if len(self._checked) < _LEAST_CHECKED:
            reason = f"it takes only {len(self._checked)} of the sizes, which is too few to tell"
            raise refusal("call", reason, self._plan(self.winner())) from self._box.error

    def _large_enough(self, size: Size) -> Size:
        x, y, width, height = self.winner()["source"] or (0, 0, 0, 0)
        return max(size[0], x + width), max(size[1], y + height)

    def _ask(self, size: Size) -> None:
        image = probes.texture(size, len(self._checked))
        if (result := self._box(image)) is None:
            self._left_out += 1
        else:
            self._compare(image, result)

    def _compare(self, image: Image, result: Planes) -> None:
        """Drops the candidates that give other bytes, and raises if that would leave none."""
        size = image.shape[1], image.shape[0]
        indices = np.flatnonzero(self._alive.any(1))
        rows = framings.place([self._framings[index] for index in indices], [size])[:, 0]
        groups: dict[bytes, list[int]] = {}
        for index, row in zip(indices.tolist(), rows, strict=True):
            if tuple(row[OUTPUT]) == result.size:
                groups.setdefault(row.tobytes(), []).append(index)
        alive = np.zeros_like(self._alive)
        for key, members in groups.items():
            geometry = framings.geometry_of(np.frombuffer(key, np.int32))
            for renderer in np.flatnonzero(self._alive[members].any(0)):
                if self._run(self._plans[renderer], image, geometries=[geometry]).equals(result):
                    alive[members, renderer] = self._alive[members, renderer]
        if not alive.any():
            raise self._refusal(image, result, rows[0])
        self._alive = alive
        self._checked.append(size)

    def _refusal(self, image: Image, result: Planes, row: Rows) -> TransformError:
        nearest, size = self._plan(self.winner()), image.shape[1::-1]
        self._box.refuse_if_random(image, result, nearest)
        if (output := tuple(row[OUTPUT].tolist())) != result.size:
            ours = f"the plan gives {output}" if row[0] else "the plan refuses it"
            return refusal("size", f"an image of {size} gives {result.size}, and {ours}", nearest)
        x, y, width, height = row[CONTENT]
        errors = np.abs(self._run(nearest, image).values - result.values)
        inside = errors[:, y : y + height, x : x + width]
        if not inside.any():
            reason = f"on an image of {size} it differs outside the content, or in the sign of 0"
            return refusal("padding", reason, nearest)
        steps = inside.max() / np.ptp(self._survey.table, axis=1).max() * 255
        reason = (
            f"on an image of {size}, {np.mean(inside != 0):.2%} of the values differ, by up to "
            f"{steps:.2g} steps of an 8-bit pixel. It has another filter or rounding, or a step "
            "before or after the resize, such as a blur, a gamma or a second resize"
        )
        return refusal("resize", reason, nearest)

    def _rivals(self) -> list[Framing]:
        return [self._framings[index] for index in np.flatnonzero(self._alive.any(1))]

    def _part_framings(self) -> None:
        """Asks for the smallest images on which the framings that are left differ."""
        pool = probes.sizes(*_POOL, 3)
        pool = pool[np.argsort(pool.prod(1))]
        alike: set[Framing] = set()  # Those that agree with the leader on all the pool.
        leader = self._rivals()[0]
        for _ in range(_MOST_QUESTIONS):
            first, *others = self._rivals()
            alike, leader = alike if first == leader else set(), first
            if not (others := [each for each in others if each not in alike][:_MOST_RIVALS]):
                return
            rows = framings.place([first, *others], pool)
            # An image that only a rival refuses says nothing about the leader's bytes.
            parts = (rows[1:] != rows[0]).any(2) & (rows[1:, :, 0] > 0)
            alike |= {each for each, own in zip(others, parts, strict=True) if not own.any()}
            asked = np.flatnonzero(parts.any(0))[:3]
            for width, height in pool[asked].tolist():
                self._ask((width, height))
            pool = np.delete(pool, asked, 0)

    def _filters(self) -> list[str]:
        alive = np.flatnonzero(self._alive[self._alive.any(1)][0])
        return [*dict.fromkeys(self._options[index]["interpolation"] for index in alive)]

    def _part_filters(self) -> None:
        """Pillow's versions differ on some shapes, and nearest filters on some lengths."""
        pool = probes.sizes(*_POOL, 4)
        pool = pool[np.argsort(pool.prod(1))]
        rows = framings.place(self._rivals()[:1], pool)[0]
        resizes = (rows[:, SOURCE][:, 2:] != rows[:, RESIZED][:, 2:]).any(1)
        pool, rows = pool[resizes].tolist(), rows[resizes].tolist()
        if any(name.startswith("pillow") and "nearest" not in name for name in self._filters()):
            differ = (
                size
                for size, row in zip(pool, rows, strict=True)
                if _core.pillow_versions_differ(
                    [Placement(row[SOURCE], row[RESIZED], row[CONTENT])]
                )
            )
            for _, (width, height) in zip(range(8), differ, strict=False):
                if len(self._filters()) > 1:
                    self._ask((width, height))
        lengths = {
            (row[SOURCE][axis], row[RESIZED][axis]): size
            for size, row in zip(pool[::-1], rows[::-1], strict=True)
            for axis in (2, 3)
        }
        line = probes.texture((_POOL[1] + 32, 1))[..., 0].copy()
        names = self._filters()
        for (length, new_length), (width, height) in lengths.items():
            if len(kinds := {name.replace("pillow13", "pillow") for name in names}) == 1:
                return
            if (
                len({resize(line[:, :length], (new_length, 1), kind).tobytes() for kind in kinds})
                > 1
            ):
                self._ask((width, height))
                names = self._filters()
                if len(self._checked) > 2 * _MOST_QUESTIONS:
                    return

    def summary(self) -> str:
        by_area = sorted(self._checked, key=lambda size: size[0] * size[1])
        text = (
            "Equal to the transform in every byte on {} seeded images, from {}x{} to {}x{}.".format(
                len(by_area), *by_area[0], *by_area[-1]
            )
        )
        if self._left_out:
            text += f" The transform refused {self._left_out} more."
        if source := self.winner()["source"]:
            text += f" The plan refuses images that do not hold its source {source}."
        return text
