"""A plan's crops and tiles."""

from typing import Any, TypedDict, Unpack

import numpy as np

from twincv import _arrays, _core, _matrices, _pillow, _positions, _tracing
from twincv._inputs import Inputs
from twincv._options import Names, Placement, Size
from twincv._warnings import BT601, LIMITED, OPENCV, warn


class _ShapeOptions(TypedDict, total=False):
    border: str
    counts: Any
    size: int | Size | None
    format: str | None
    matrix: Names
    range: Names
    converter: Names
    out: Any
    stream: Any
    backend: str | None
    device: Any


def _usable(name: str, problem: str, matrices: Any, options: _ShapeOptions) -> Any:
    """With an axis for the crops. Where a bad shape is an error, this names it."""
    if not isinstance(matrices, list) and matrices.ndim == 2:
        matrices = matrices[None]
    for part in matrices if isinstance(matrices, list) else [matrices]:
        framework, _, device, *_ = _arrays.describe(name, part, False)
        if device == _arrays.HOST and options.get("counts") is None:
            for index in np.argwhere(~framework.to_numpy(part).any((-2, -1))):
                raise ValueError(f"{name}{index.tolist()} {problem}, or is not finite")
    return matrices


class Crops:
    """Methods of a Preprocess."""

    _plan: _core.Plan
    _inputs: Inputs
    _key: Any
    _watches_pillow: bool

    def crop(
        self,
        frames: Any,
        boxes: Any,
        indices: Any = None,
        *,
        return_placements: bool = False,
        counts: Any = None,
        size: int | Size | None = None,
        format: str | None = None,
        matrix: Names = BT601,
        range: Names = LIMITED,
        converter: Names = OPENCV,
        out: Any = None,
        stream: Any = None,
        backend: str | None = None,
        device: Any = None,
    ) -> Any:
        """A tensor with an image for each box: what a call gives for that slice of its frame.

        `boxes` is (N, 4) of x1, y1, x2, y2, with their frames in `indices` if there are several, or
        (frames, N, 4), or a list with an (N, 4) for each frame. They are truncated and clipped. A
        box without a pixel gives the fill value if it lies inside its frame, as those that `detect`
        has clipped to nothing do. Otherwise it is an error.

        Boxes on a GPU are read there, with no wait. For those, or with `counts`, an invalid box
        gives the fill value. `counts` says how many are in use, for each frame if `boxes` has that
        axis; the other slots of `out` stay untouched, and those of a new tensor are 0.

        `size` is the tensor's, if the plan has none. `return_placements` adds a second result, for
        boxes on the host without `counts`. The other arguments are those of a call.
        """
        where = out, stream, backend, device
        if _tracing.is_traced(frames) and not return_placements:
            given = format, (matrix, range, converter), (boxes, indices, counts), size
            if (traced := _tracing.calls().crop(self._key, frames, *given, *where)) is not None:
                return traced
        frames, format = self._inputs.decode(frames, format, *where)
        crops = _positions.crops(0, boxes, indices, counts, frames, stream)
        if return_placements and crops.indirect:
            raise ValueError("return_placements needs boxes on the host, and no counts")
        arguments = (
            (frames, format, (matrix, range, converter)),
            crops,
            size,
            0,
            "constant",
            False,
        )
        tensor, placements = _core.crop(self._plan, *arguments, *where)
        if self._watches_pillow and placements:
            self._review_pillow(placements)
        return (tensor, placements) if return_placements else tensor

    def crop_affine(
        self,
        frames: Any,
        matrices: Any,
        indices: Any = None,
        *,
        border: str = "constant",
        inverse: bool = False,
        counts: Any = None,
        size: int | Size | None = None,
        format: str | None = None,
        matrix: Names = BT601,
        range: Names = LIMITED,
        converter: Names = OPENCV,
        out: Any = None,
        stream: Any = None,
        backend: str | None = None,
        device: Any = None,
    ) -> Any:
        """`crop` with a 2x3 matrix in place of each box, which gives what `warp_affine` does."""
        encoding, where = (matrix, range, converter), (out, stream, backend, device)
        return self._by_matrices(
            2, frames, matrices, indices, counts, size, border, inverse, format, encoding, where
        )

    def crop_perspective(
        self,
        frames: Any,
        matrices: Any,
        indices: Any = None,
        *,
        border: str = "constant",
        inverse: bool = False,
        counts: Any = None,
        size: int | Size | None = None,
        format: str | None = None,
        matrix: Names = BT601,
        range: Names = LIMITED,
        converter: Names = OPENCV,
        out: Any = None,
        stream: Any = None,
        backend: str | None = None,
        device: Any = None,
    ) -> Any:
        """The same with 3x3 matrices, which gives what `warp_perspective` does."""
        encoding, where = (matrix, range, converter), (out, stream, backend, device)
        return self._by_matrices(
            3, frames, matrices, indices, counts, size, border, inverse, format, encoding, where
        )

    def crop_rotated(
        self, frames: Any, boxes: Any, indices: Any = None, **options: Unpack[_ShapeOptions]
    ) -> Any:
        """`crop_affine` for boxes of x, y, width, height and angle, stretched over their crops.

        Here and for the next two, shapes on a GPU are read there, with no wait.
        """
        matrices = _matrices.of_rotated_boxes(
            boxes, self._size(options), options.get("stream"), _arrays.first_of(frames)
        )
        return self.crop_affine(
            frames, _usable("boxes", "has no area", matrices, options), indices, **options
        )

    def crop_quads(
        self, frames: Any, quads: Any, indices: Any = None, **options: Unpack[_ShapeOptions]
    ) -> Any:
        """`crop_perspective` for (N, 4, 2) of corners, clockwise from the top left."""
        matrices = _matrices.of_quads(
            quads, self._size(options), options.get("stream"), _arrays.first_of(frames)
        )
        problem = "is not convex (expected its corners in turn)"
        return self.crop_perspective(
            frames, _usable("quads", problem, matrices, options), indices, **options
        )

    def crop_aligned(
        self,
        frames: Any,
        landmarks: Any,
        places: Any,
        indices: Any = None,
        **options: Unpack[_ShapeOptions],
    ) -> Any:
        """`crop_affine` with `alignment_matrices`, which bring landmarks to their places."""
        matrices = _matrices.of_landmarks(
            landmarks, places, options.get("stream"), _arrays.first_of(frames)
        )
        return self.crop_affine(
            frames,
            _usable("landmarks", "has only one point", matrices, options),
            indices,
            **options,
        )

    def tiles(
        self,
        frames: Any,
        tile: int | Size | None = None,
        overlap: float = 0.2,
        *,
        whole: bool = False,
        format: str | None = None,
        matrix: Names = BT601,
        range: Names = LIMITED,
        converter: Names = OPENCV,
        out: Any = None,
        stream: Any = None,
        backend: str | None = None,
        device: Any = None,
    ) -> tuple[Any, list[Placement], list[int]]:
        """Runs the plan on a grid of overlapping tiles of each frame.

        Returns the tensor, the placements that take boxes back to the frames, and each tile's
        frame for `merge`.

        Args:
            tile: Its size in the frame. By default it is the plan's, so that nothing is resized.
            overlap: The share of a tile's side that it has in common with the next. The last of a
                row or column moves back to end with the frame.
            whole: Whether a frame of several tiles is also one more, for its large objects.
        """
        where = out, stream, backend, device
        images = *self._inputs.decode(frames, format, *where), (matrix, range, converter)
        results = _core.tiles(self._plan, images, tile, overlap, whole, *where)
        if self._watches_pillow:
            self._review_pillow(results[1])
        return results

    def _size(self, options: _ShapeOptions) -> Any:
        size = self._plan.fixed_size() if options.get("size") is None else options["size"]
        if size is None:
            raise ValueError("size is None; expected one, since the plan has none")
        return size

    def _by_matrices(
        self,
        rows: int,
        frames: Any,
        matrices: Any,
        indices: Any,
        counts: Any,
        size: Any,
        border: str,
        inverse: bool,
        format: str | None,
        encoding: Any,
        where: Any,
    ) -> Any:
        frames, format = self._inputs.decode(frames, format, *where)
        crops = _positions.crops(rows, matrices, indices, counts, frames, where[1])
        return _core.crop(
            self._plan, (frames, format, encoding), crops, size, rows, border, bool(inverse), *where
        )[0]

    def _review_pillow(self, placements: list[Placement]) -> None:
        if _pillow.installed_version() >= 13 and _core.pillow_versions_differ(placements):
            warn(
                "Pillow 13 is installed, and resizes an image of this shape to other bytes than "
                "Pillow 12, which the preset follows. Give it pillow=12 or pillow=13, as the model "
                "was trained"
            )
