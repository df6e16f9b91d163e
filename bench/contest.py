"""What compare.py and the peers have in common."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

# As in workloads.cc. A difference shows when the outputs are checked.
SIDE = 640
FILL = 114
MEAN, STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
SHORT_SIDE, CROP = 256, 224
RESIZED = {"linear": (1280, 720), "cubic": (1920, 1080), "area": (533, 300)}
SOURCES = {"classify": (500, 375), "resize_cubic": (1280, 720)}
FRAME = (1920, 1080)
CROP_SIZE = (128, 256)
MIXED = [
    (480, 360), (1280, 720), (3840, 2160), (1024, 768),
    (1080, 1350), (2560, 1440), (854, 480), (1600, 1200),
]  # fmt: skip


@dataclass
class Job:
    """A workload's inputs, as the suite exported them."""

    name: str
    frames: list[NDArray[Any]]  # (H, W, C), or (H * 3 / 2, W) of NV12.
    extra: NDArray[np.uint8]

    @property
    def matrix(self) -> NDArray[np.float64]:
        return self.extra.view(np.float64).reshape(3, 3)

    @property
    def boxes(self) -> NDArray[np.int64]:
        """By frame, and truncated."""
        return self.extra.view(np.float32).reshape(len(self.frames), -1, 4).astype(np.int64)

    @property
    def maps(self) -> list[NDArray[np.float32]]:
        shapes = [(4, 4) if self.name == "remap_grid" else each.shape[:2] for each in self.frames]
        ends = np.cumsum([2 * rows * columns for rows, columns in shapes])
        parts = np.split(self.extra.view(np.float32), ends[:-1])
        return [part.reshape(*shape, 2) for part, shape in zip(parts, shapes, strict=True)]

    @property
    def remap_filter(self) -> str:
        return {"remap_dense": "nearest", "remap_grid": "cubic"}.get(self.name, "linear")

    @property
    def kind(self) -> str:
        """The name without its variant."""
        first = self.name.split("_")[0] if not self.name.startswith("warp") else self.name
        return first if "to_" not in self.name else self.name.removesuffix("_float")

    @property
    def filter(self) -> str:
        return self.name.split("_")[1]

    @property
    def short_side(self) -> tuple[tuple[int, int], tuple[int, int, int, int]]:
        """For classify: the resized size, and the crop's left, top, width and height."""
        width = SHORT_SIDE * self.size()[0] // self.size()[1]
        return (width, SHORT_SIDE), (
            round((width - CROP) / 2),
            (SHORT_SIDE - CROP) // 2,
            CROP,
            CROP,
        )

    @property
    def is_nv12(self) -> bool:
        return self.frames[0].ndim == 2

    def size(self, index: int = 0) -> tuple[int, int]:
        rows, width = self.frames[index].shape[:2]
        return width, rows * 2 // 3 if self.is_nv12 else rows

    def content(self, index: int = 0) -> tuple[int, int, int, int]:
        """Where a frame lands in the letterbox: left, top, width, height."""
        ratio = SIDE / max(self.size(index))
        width, height = (round(side * ratio) for side in self.size(index))
        return (SIDE - width) // 2, (SIDE - height) // 2, width, height


def load_job(name: str, data: NDArray[Any], extra: NDArray[np.uint8]) -> Job:
    if name.endswith("_float"):
        data = data.view(np.float32)
    sizes = MIXED if "mixed" in name else [SOURCES.get(name, FRAME)]
    if name.startswith("detect"):
        head = (84, 8400) if "v8" in name else (25200, 85)
        return Job(name, list(data.view(np.float32).reshape(-1, *head)), extra)
    frames: list[NDArray[Any]] = []
    while data.size:
        width, height = sizes[len(frames) % len(sizes)]
        channels = 1 if "gray" in name else 3
        shape = (height * 3 // 2, width) if "nv12" in name else (height, width, channels)
        count = int(np.prod(shape))
        frames.append(data[:count].reshape(shape))
        data = data[count:]
    return Job(name, frames, extra)


@dataclass
class Entry:
    """One way in which a peer does a job, into outputs that it has already allocated."""

    peer: str
    method: str
    run: Callable[[], object]
    output: Callable[[], NDArray[Any]]
    waits: bool = False  # Whether it synchronises with a GPU, so that the host's pace counts.
