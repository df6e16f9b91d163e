"""Instances' masks, from prototypes and the coefficients of detections."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from twincv import _arrays, _core, _maps
from twincv._detections import Detections, checked
from twincv._options import Placement, Size

MAX_BYTES = 8 << 30

_FORMS = "bytes", "bits", "cropped", "rle"
_ROW_BYTES = 4096  # An array's sides are limited, so the bytes of cropped masks lie in such rows.


@dataclass
class Request:
    """All that can be checked before there are detections."""

    prototypes: _maps.Maps
    form: str
    threshold: float
    max_bytes: int

    def __post_init__(self) -> None:
        if str(self.form).lower() not in _FORMS:
            raise ValueError(f"the mask form is {self.form!r}; expected one of {', '.join(_FORMS)}")
        self.form = self.form.lower()

    def make(self, found: Detections, earlier: Any, stream: Any, backend: str | None) -> list[Any]:
        """`earlier` is None, or masks whose arrays are used again if they have the right shapes."""
        arrays = checked("found", found)
        description = _arrays.describe("found.counts", found.counts, False)
        if len(found) != self.prototypes.images:
            raise ValueError(
                f"prototypes has {self.prototypes.images} images; "
                f"expected {len(found)}, as the detections"
            )

        def run(form: str, shapes: list[tuple[int, ...]]) -> tuple[list[Any], Any]:
            if (total := sum(map(math.prod, shapes))) > self.max_bytes:
                raise ValueError(
                    f"the masks would take {total} bytes; expected at most {self.max_bytes}. Lower "
                    'max_detections, take the form "bits" or "cropped", or raise the limit'
                )
            fits = (
                earlier is not None and [getattr(each, "shape", None) for each in earlier] == shapes
            )
            given = form, self.threshold, shapes, earlier if fits else None
            return _core.masks(self.prototypes, arrays, *given, stream, backend)

        sizes = self.prototypes.sizes()
        if self.form in ("bytes", "bits"):
            on_host = description[2] == _arrays.HOST
            counts = found.counts.tolist() if on_host else [found.boxes.shape[1]] * len(found)
            per_byte = 8 if self.form == "bits" else 1
            return run(
                self.form,
                [
                    (count, height, -(-width // per_byte))
                    for count, (width, height) in zip(counts, sizes, strict=True)
                ],
            )[0]

        with _arrays.on_stream(stream, description):
            listed = run("cropped", [(0, _ROW_BYTES)] * len(found))[1]
            rects = [
                listed[image, :count].tolist() for image, count in enumerate(found.counts.tolist())
            ]
            areas = [sum(width * height for _, _, width, height in each) for each in rects]
            blocks = run("cropped", [(-(-area // _ROW_BYTES), _ROW_BYTES) for area in areas])[0]
            if self.form == "cropped":
                return list(map(_cut, blocks, rects))
            blocks = list(map(description[0].to_numpy, blocks))
        sources = [each[0] for each in self.prototypes.placements] or [
            (0, 0, *size) for size in sizes
        ]
        return list(map(_run_lengths, blocks, rects, sources))


def _cut(block: Any, rects: list[list[int]]) -> list[Any]:
    flat, end = block.reshape(-1), 0
    return [
        flat[end : (end := end + width * height)].reshape(height, width)
        for _, _, width, height in rects
    ]


def _run_lengths(block: Any, rects: list[list[int]], source: Any) -> list[dict[str, Any]]:
    left, top, width, height = map(int, source)
    return [
        {
            "size": [height, width],
            "counts": _core.coco_counts(mask, (x - left, y - top), (width, height)),
        }
        for mask, (x, y, _, _) in zip(_cut(block, rects), rects, strict=True)
    ]


def instance_masks(
    found: Detections,
    prototypes: Any,
    placements: Sequence[Placement] | None = None,
    form: str = "bytes",
    *,
    threshold: float = 0,
    tensor_size: int | Size | None = None,
    layout: str = "nchw",
    max_bytes: int = MAX_BYTES,
    stream: Any = None,
    backend: str | None = None,
) -> list[Any]:
    """For each image, the masks of its detections, as Ultralytics' with `retina_masks`.

    Args:
        found: From `detect` with the same placements. Its extras are the coefficients.
        prototypes: (B, K, h, w), or with the `layout` "nhwc" (B, h, w, K).
        placements: A mask covers its placement's source. Without any, it covers the tensor.
        form: "bytes" is (N, H, W) of 0 and 1. "bits" is `numpy.packbits` of its rows. On a GPU
            these two do not wait, so N is the capacity, and only the masks in use are written.
            "cropped" is a list of arrays that start at the ceiling of their boxes' x1 and y1.
            "rle" is a list of COCO's dictionaries.
        threshold: A pixel is set if its logit is above this.
        tensor_size: That of the model's input, if the placements have lost it.
        max_bytes: Masks that would take more are refused.
    """
    maps = _maps.read("prototypes", prototypes, layout, placements, tensor_size)
    return Request(maps, form, threshold, max_bytes).make(found, None, stream, backend)
