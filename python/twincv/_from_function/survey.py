"""What flat images and ramps show of a transform, and the closest plan for one textured image."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from twincv import _core
from twincv._from_function import probes
from twincv._from_function.black_box import BlackBox, Image, refusal
from twincv._operations import convert_color
from twincv._options import Placement, Rect, Size
from twincv._planes import Planes
from twincv._warnings import BT601, LIMITED, OPENCV

# The first that the transform takes is looked at most closely. The narrow ones show its limits.
_SIZES = [(1531, 1201), (613, 397), (389, 631), (509, 503), (2503, 157), (157, 2503), (61, 47)]
_SIZES += [(23, 17), (11, 13)]
_LARGER = 1789, 1399
_COLOURS = [(220, 120, 30), (13, 240, 101), (77, 5, 199), (250, 201, 90), (3, 58, 171)]
_SAMPLES = 7  # Along each side of the content.
_SAME_EDGE = 12  # Pixels of the source within which two ramps show the same edge.
_FLATNESS = 2.5  # Steps of a pixel. Some filters' weights do not add up to exactly 1.


class Sighting(NamedTuple):
    size: Size
    output: Size
    content: Rect


class Survey:
    """`options` has those of a plan that do not depend on its geometry or its filter."""

    def __init__(self, make: Callable[..., Any], box: BlackBox, input_order: str | None) -> None:
        self._box = box
        self._padding: NDArray[np.float32] | None = None
        self.image, self.result = self._first_result()
        box.refuse_if_random(self.image, self.result)
        self.sightings = [each for size in _SIZES if (each := self._sight(size))]
        if not self.sightings or self.sightings[0].size != self.image.shape[1::-1]:
            raise refusal("values", "a black image and a white one give the same result")
        self._small = min(
            (each for each in self.sightings if min(each.content[2:]) > 2 or each is self.main),
            key=lambda each: each.size[0] * each.size[1] + 8 * each.output[0] * each.output[1],
        )
        self.table = np.stack([self._flat(value) for value in range(256)], 1)
        self._step = float(np.ptp(self.table, axis=1).max()) / 255
        self.options: dict[str, Any] = {"dtype": self.result.dtype, "layout": self.result.layout}
        self.options |= {"input_dtype": "uint8"} | self._fill()
        self._refuse_uneven_values()
        self.options |= self._channels(input_order)
        self.found = self._identify(make(input_order=self.options["input_order"]))

    @property
    def main(self) -> Sighting:
        return self.sightings[0]

    def _first_result(self) -> tuple[Image, Planes]:
        for size in _SIZES:
            if (result := self._box(image := probes.texture(size))) is not None:
                return image, result
        reason = f"it raises {self._box.error!r} for every size. Is its input {self._box.kind!r}?"
        raise refusal("call", reason) from self._box.error

    def _sight(self, size: Size) -> Sighting | None:
        black, white = (self._box(probes.flat(size, value)) for value in (0, 255))
        if black is None or white is None:
            return None
        if black.size != white.size:
            raise refusal("size", "that of its result depends on the pixels")
        if not (np.isfinite(black.values).all() and np.isfinite(white.values).all()):
            raise refusal("values", "a flat image gives NaN or infinity, as with its own deviation")
        mask = (black.values != white.values).any(0)
        columns, rows = np.flatnonzero(mask.any(0)).tolist(), np.flatnonzero(mask.any(1)).tolist()
        if not rows:
            return None
        content = columns[0], rows[0], columns[-1] - columns[0] + 1, rows[-1] - rows[0] + 1
        if content[2] * content[3] != np.count_nonzero(mask):
            raise refusal("size", "the image does not land in an upright rectangle")
        if content[2:] != black.size and self._padding is None:
            self._padding = black.values.reshape(len(black.values), -1)[:, mask.argmin()].copy()
        return Sighting(size, black.size, content)

    def _content(self, image: Image, sighting: Sighting) -> NDArray[np.float32]:
        if (result := self._box(image)) is None or result.size != sighting.output:
            raise refusal("size", "that of its result depends on the pixels") from self._box.error
        x, y, width, height = sighting.content
        return result.values[:, y : y + height, x : x + width]

    def _flat(self, colour: int | tuple[int, ...]) -> NDArray[np.float32]:
        """The middle one of some values, for each channel."""
        values = self._content(probes.flat(self._small.size, colour), self._small)
        some = values[:, :: values.shape[1] // _SAMPLES + 1, :: values.shape[2] // _SAMPLES + 1]
        ordered = np.sort(some.reshape(len(values), -1))
        return ordered[:, ordered.shape[1] // 2]

    def _refuse_uneven_values(self) -> None:
        if not np.isfinite(self.table).all():
            raise refusal("values", "a flat image gives NaN or infinity")
        values = self._content(probes.flat(self._small.size, 128), self._small)
        tolerance = max(_FLATNESS * self._step, np.abs(np.diff(self.table[:, 126:131])).max())
        if np.abs(values - self.table[:, 128, None, None]).max() > tolerance:
            raise refusal("values", "those of a flat image depend on their place")

    def _fill(self) -> dict[str, Any]:
        if self._padding is None:
            return {}
        gives = self.table.view(np.uint32) == self._padding.view(np.uint32)[:, None]
        if gives.all(0).any():
            return {"fill": int(gives.all(0).argmax())}
        if gives.any(1).all():
            return {"fill": gives.argmax(1).tolist()}
        return {"fill": self._padding.tolist(), "fill_mode": "output"}

    def _channels(self, given: str | None) -> dict[str, str]:
        colours = np.array([_COLOURS], np.uint8)
        results = np.stack([self._flat(colour) for colour in _COLOURS], 1)
        orders = [given] if given else ["rgb", "bgr"]
        if len(self.table) == 1:
            pixels = {(each, "gray"): convert_color(colours, each, "gray") for each in orders}
        else:
            flipped = (given, given[::-1]) if given else ("bgr", "rgb")
            pixels = {(orders[0], orders[0]): colours[0].T, flipped: colours[0].T[::-1]}
        errors = {
            pair: np.abs(np.take_along_axis(self.table, each.astype(int), 1) - results).max()
            for pair, each in pixels.items()
        }
        order, channels = min(errors, key=errors.__getitem__)
        if errors[order, channels] > _FLATNESS * self._step:
            raise refusal("channels", "it mixes them, otherwise than into one of grey")
        return {"input_order": order, "channels": channels}

    def _window(self, sighting: Sighting, axis: int, ends: Any = None) -> NDArray[np.float64]:
        """Where the content starts and ends in the source, from a ramp between `ends`."""
        start, end = (0, sighting.size[axis]) if ends is None else ends
        values = self._content(probes.ramp(sighting.size, axis, start, end), sighting)[0]
        line = values[len(values) // 2] if axis == 0 else values[:, values.shape[1] // 2]
        distances = np.abs(line[:, None] - self.table[0])
        nearest = distances == distances.min(1, keepdims=True)
        grey = (nearest * np.arange(256)).sum(1) / nearest.sum(1)
        # A filter's window is cut off at the edges.
        inner = slice(len(line) // 8, len(line) - len(line) // 8)
        places = (np.arange(len(line)) + 0.5) / len(line)
        if len(line) < 2:
            return np.array([0.0, sighting.size[axis]])
        edges = np.polyval(np.polyfit(places[inner], grey[inner], 1), [0, 1])
        return np.asarray(start + edges / 255 * (end - start))

    def _hint(self) -> Placement:
        """A window that stays where it is in a larger image is a crop of the source."""
        windows = [self._window(self.main, axis) for axis in (0, 1)]
        if any(end <= start for start, end in windows):
            raise refusal("size", "it flips or turns the image")
        larger = self._sight(_LARGER)
        is_fixed = larger is not None and all(
            np.abs(self._window(larger, axis) - windows[axis]).max() < _SAME_EDGE for axis in (0, 1)
        )
        source, resized = [], []
        for axis, (low, high) in enumerate(windows):
            margin = 2 + (high - low) / 16
            start, end = self._window(self.main, axis, (low - margin, high + margin))
            side, (place, length) = self.main.size[axis], self.main.content[axis::2]
            scale = length / max(end - start, 1)
            source.append(
                (round(start), max(round(end) - round(start), 1)) if is_fixed else (0, side)
            )
            resized.append(
                (place, length) if is_fixed else (place - round(start * scale), round(side * scale))
            )
        (x, width), (y, height) = source
        (left, new_width), (top, new_height) = resized
        return Placement(
            (x, y, width, height), (left, top, new_width, new_height), self.main.content
        )

    def _identify(self, reader: Any) -> dict[str, Any]:
        frames = self.image, None, (BT601, LIMITED, OPENCV)
        tensor = self.result.values, self.result.dtype, self.result.layout
        hint = self._hint()
        return {"placement": hint} | _core.identify(reader._plan, frames, [], *tensor, False, hint)
