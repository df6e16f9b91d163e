"""The seeded images and sizes that a transform is given."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from twincv._from_function.black_box import Image
from twincv._operations import resize
from twincv._options import Size

SHORTEST, WIDEST_RATIO = 5, 16
_CAMERAS = [(640, 480), (1280, 720), (1920, 1080), (1080, 1920), (500, 375), (4032, 3024)]
_NOISE_SIDE = 1021


def flat(size: Size, colour: int | tuple[int, ...]) -> Image:
    return np.broadcast_to(np.full((size[0], 3), colour, np.uint8), (size[1], size[0], 3))


def ramp(size: Size, axis: int, start: float, end: float) -> Image:
    """Grey that rises from 0 at `start` to 255 at `end`, along x or y."""
    line = np.interp(np.arange(size[axis]) + 0.5, (start, end), (0, 255)).round().astype(np.uint8)
    grey = np.repeat(line[:, None], 3, 1)
    return np.broadcast_to(grey[:, None] if axis else grey, (size[1], size[0], 3))


@cache
def _tile() -> Image:
    """Noise at every scale, so that detail survives any reduction. Some of it saturates."""
    rng = np.random.default_rng(0)
    layers = (
        resize(rng.normal(0, 36, (side, side, 3)).astype(np.float32), (_NOISE_SIDE,) * 2, "nearest")
        for side in (7, 19, 53, 149, 409, _NOISE_SIDE)
    )
    return np.asarray(np.clip(128 + sum(layers), 0, 255), np.uint8)


def texture(size: Size, seed: int = 0) -> Image:
    """Every fourth is dim, which shows a step that depends on an image's range."""
    width, height = size
    left, top = seed * 37 % _NOISE_SIDE, seed * 101 % _NOISE_SIDE
    rows = _tile().take(range(top, top + height), 0, mode="wrap")
    image = np.tile(rows, (1, (left + width) // _NOISE_SIDE + 1, 1))[:, left : left + width]
    return image // 3 + 40 if seed % 4 == 3 else image


def sizes(count: int, longest: int, seed: int) -> NDArray[np.int32]:
    """A third have round sides, on which a scaled side is often whole or a half."""
    rng = np.random.default_rng(seed)
    sides = np.exp(rng.uniform(np.log(SHORTEST), np.log(longest), (8 * count, 2)))
    sides[::2] = rng.uniform(SHORTEST, longest, (4 * count, 2))
    steps = rng.choice([1, 1, 1, 1, 1, 1, 4, 10, 32], (8 * count, 1))
    whole = (np.ceil(sides / steps) * steps).astype(np.int32)
    return np.asarray(whole[whole.max(1) <= WIDEST_RATIO * whole.min(1)][:count], np.int32)


def checked_sizes(output: Size) -> list[Size]:
    """OpenCV has another way for an exact half, and libraries skip a resize to the same size."""
    width, height = output
    special = [(width * by, height * by) for by in (1, 2, 3) if width * height * by**2 < 1 << 23]
    seeded = [*sizes(180, 700, 1).tolist(), *sizes(12, 2000, 2).tolist()]
    return [*((width, height) for width, height in seeded), *special, *_CAMERAS]
