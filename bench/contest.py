"""What compare.py and the peers have in common."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

SIDE = 640
FILL = 114
RESIZED = (1280, 720)
FRAME = (1920, 1080)
# As in workloads.cc. A difference shows when the outputs are checked.
MIXED = [
    (480, 360), (1280, 720), (3840, 2160), (1024, 768),
    (1080, 1350), (2560, 1440), (854, 480), (1600, 1200),
]  # fmt: skip


@dataclass
class Job:
    """A workload's inputs, as the suite exported them."""

    name: str
    frames: list[NDArray[np.uint8]]  # (H, W, 3) of BGR, or (H * 3 / 2, W) of NV12.

    @property
    def letterboxes(self) -> bool:
        return self.name.startswith("letterbox")

    @property
    def is_nv12(self) -> bool:
        return self.frames[0].ndim == 2

    def size(self, index: int) -> tuple[int, int]:
        rows, width = self.frames[index].shape[:2]
        return width, rows * 2 // 3 if self.is_nv12 else rows

    def content(self, index: int) -> tuple[int, int, int, int]:
        """Where a frame lands in the letterbox: left, top, width, height."""
        ratio = SIDE / max(self.size(index))
        width, height = (round(side * ratio) for side in self.size(index))
        return (SIDE - width) // 2, (SIDE - height) // 2, width, height


def load_job(name: str, data: NDArray[np.uint8]) -> Job:
    sizes = MIXED if "mixed" in name else [FRAME]
    frames: list[NDArray[np.uint8]] = []
    while data.size:
        width, height = sizes[len(frames) % len(sizes)]
        shape = (height * 3 // 2, width) if "nv12" in name else (height, width, 3)
        count = int(np.prod(shape))
        frames.append(data[:count].reshape(shape))
        data = data[count:]
    return Job(name, frames)


@dataclass
class Entry:
    """One way in which a peer does a job, into outputs that it has already allocated."""

    peer: str
    method: str
    run: Callable[[], object]
    output: Callable[[], NDArray[Any]]
