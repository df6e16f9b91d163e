"""Makes and combines matrices for warps and crops. Each leads from the image to the result."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from twincv import _arrays, _core
from twincv._options import Size

Matrix = NDArray[np.float64]


def _rows(entries: list[float]) -> Matrix:
    return np.array(entries).reshape(-1, 3)


def letterbox_matrix(image: Size, canvas: int | Size) -> Matrix:
    """Fits an image of one (width, height) into another and centres it, without rounding.

    Many TensorRT deployments of YOLO letterbox with this matrix and `Preprocess.warp_affine`.
    """
    return _rows(_core.letterbox_matrix(image, canvas))


def rotation_matrix(center: Any, degrees: float, scale: float = 1) -> Matrix:
    """Turns anticlockwise and scales, as cv2.getRotationMatrix2D. Quarter turns are exact."""
    return _rows(_core.rotation_matrix(center, degrees, scale))


def _points(name: str, given: Any, dtype: str = "float64") -> Any:
    points = np.array(_arrays.to_numpy(name, given), dtype, order="C")
    if points.ndim < 2 or points.shape[-1] != 2 or points.size != 2 * max(points.shape[:-1]):
        raise ValueError(f"{name} has shape {points.shape}; expected (N, 2)")
    return points.reshape(-1, 2)


def _fitted(fit: Callable[[Any, Any], list[float]], points: Any, partners: Any) -> Matrix:
    return _rows(fit(_points("points", points), _points("partners", partners)))


def affine_from_points(points: Any, partners: Any) -> Matrix:
    """Takes three points to their partners, as cv2.getAffineTransform."""
    return _fitted(_core.fit_affine, points, partners)


def homography_from_points(points: Any, partners: Any) -> Matrix:
    """Takes four points to their partners, as cv2.getPerspectiveTransform."""
    return _fitted(_core.fit_homography, points, partners)


def similarity_from_landmarks(points: Any, partners: Any) -> Matrix:
    """The turn, scale and shift that bring two or more points closest to their partners."""
    return _fitted(_core.fit_similarity, points, partners)


def _square(name: str, given: Any) -> tuple[Matrix, int]:
    """As 3x3, and its own number of rows."""
    matrix = np.asarray(_arrays.to_numpy(name, given), np.float64)
    if matrix.shape not in ((2, 3), (3, 3)) or not np.isfinite(matrix).all():
        raise ValueError(f"{name} has shape {matrix.shape}; expected a finite (2, 3) or (3, 3)")
    return np.vstack([matrix, [0, 0, 1]])[:3], len(matrix)


def invert_matrix(matrix: Any) -> Matrix:
    """The inverse of a 2x3 or a 3x3 matrix. One that is singular raises a ValueError."""
    square, rows = _square("matrix", matrix)
    return np.asarray(np.linalg.inv(square)[:rows], np.float64)


def compose_matrices(first: Any, second: Any) -> Matrix:
    """Applies `first`, then `second`. The result is 2x3 if both are."""
    (before, rows), (after, others) = _square("first", first), _square("second", second)
    return (after @ before)[: max(rows, others)]


def _for_shapes(
    name: str, given: Any, tails: list[tuple[int, ...]], target: Any, stream: Any, leader: Any
) -> Any:
    """A matrix for each shape, on its device. `tails` has the axes that one shape may have."""
    if any(_arrays.is_ragged(given, 1 + len(tail)) for tail in tails):
        return [_for_shapes(name, each, tails, target, stream, leader) for each in given]
    description = framework, data, _, _, shape, *_ = _arrays.numbers(name, given)
    shape = (0, *tails[0]) if shape == (0,) else shape
    tail = next((each for each in tails if shape[-len(each) :] == each), None)
    if tail is None:
        expected = " or ".join(f"(..., {', '.join(map(str, each))})" for each in tails)
        raise ValueError(f"{name} has shape {shape}; expected {expected}")
    front = shape[: -len(tail)]
    with _arrays.on_stream(stream, description, leader=leader):
        rows = framework.cast(data, "float32").reshape(math.prod(front), math.prod(tail))
        bits = _core.fit_shapes(rows, target, name == "landmarks")
    return framework.view(bits, "float64").reshape(*front, 3 if name == "quads" else 2, 3)


def of_rotated_boxes(boxes: Any, size: Any, stream: Any, leader: Any = None) -> Any:
    return _for_shapes("boxes", boxes, [(5,)], size, stream, leader)


def of_quads(quads: Any, size: Any, stream: Any, leader: Any = None) -> Any:
    return _for_shapes("quads", quads, [(4, 2), (8,)], size, stream, leader)


def of_landmarks(landmarks: Any, places: Any, stream: Any, leader: Any = None) -> Any:
    partners = _points("places", places, "float32")
    if (count := len(partners)) < 2:
        raise ValueError(f"places has {count} points; expected 2 or more")
    tails: list[tuple[int, ...]] = [(count, 2), (count, 3), (2 * count,), (3 * count,)]
    return _for_shapes("landmarks", landmarks, tails, partners, stream, leader)


def rotated_box_matrices(boxes: Any, size: int | Size, *, stream: Any = None) -> Any:
    """For (..., 5) of x, y, width, height and angle, the (..., 2, 3) that stretch each over a crop.

    This and the next two stay on their input's device, and do not wait. A shape without an area, or
    one that is not finite, gives zeros.
    """
    return of_rotated_boxes(boxes, size, stream)


def quad_matrices(quads: Any, size: int | Size, *, stream: Any = None) -> Any:
    """For (..., 4, 2), the (..., 3, 3) that take the corners to (0, 0), (w, 0), (w, h) and (0, h).

    A quadrilateral that is not convex gives zeros.
    """
    return of_quads(quads, size, stream)


def alignment_matrices(landmarks: Any, places: Any, *, stream: Any = None) -> Any:
    """`similarity_from_landmarks` for each of many sets, to the same `places` of (P, 2).

    `landmarks` is (..., P, 2) or (..., P, 3), or flat as a detection's extras are.
    """
    return of_landmarks(landmarks, places, stream)
