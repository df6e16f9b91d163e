"""A peer's calls on a GPU, and their clock. PyTorch holds their memory and their stream."""

import statistics
import time
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import torch

CYCLES_PER_SECOND = 2e9  # At most, about.


@cache
def stream() -> Any:
    made = torch.cuda.Stream()
    torch.cuda.set_stream(made)
    return made


def microseconds(call: Callable[[], object], waits: bool = False) -> float:
    """Unless a call waits for it, the GPU is held while calls queue, to hide Python's pace."""
    calls, samples, queueing = 8, [], 0.0
    for _ in range(6):
        start, stop = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        torch.cuda._sleep(0 if waits else int(CYCLES_PER_SECOND * (2 * min(queueing, 0.02) + 1e-3)))
        before = time.perf_counter()
        start.record()
        for _ in range(calls):
            call()
        stop.record()
        queueing = time.perf_counter() - before
        stop.synchronize()
        samples.append(float(start.elapsed_time(stop)) * 1e3 / calls)
        calls = 1 if samples[-1] > 5000 else calls
    return statistics.median(samples[1:])


class Chain:
    """Steps that are timed, and how to get their result, which is not."""

    def __init__(self, frames: Any) -> None:
        """`frames` is one tensor, or a list where their sizes differ."""
        self.frames = frames
        self.steps: list[Callable[[], object]] = []
        self.output: Callable[[], Any] = lambda: self.kept[-1]
        self.kept: list[Any] = []

    def add(self, function: Callable[..., object], *arguments: object, **options: object) -> None:
        self.steps.append(partial(function, *arguments, **options))

    def run(self) -> None:
        for step in self.steps:
            step()

    def upload(self, array: Any) -> Any:
        self.kept.insert(0, torch.as_tensor(array).cuda())
        return self.kept[0]

    def empty_like_frames(self) -> Any:
        """The output of a warp."""
        if not isinstance(self.frames, list):
            return self.empty(*self.frames.shape[1:], dtype=self.frames.dtype)
        outputs = [torch.zeros_like(frame) for frame in self.frames]
        self.output = lambda: torch.cat([each.flatten() for each in outputs])
        return outputs

    def empty(self, *shape: int, dtype: Any = torch.uint8) -> Any:
        """Memory for each of the frames. By default the last is the output."""
        self.kept.append(torch.zeros((len(self.frames), *shape), dtype=dtype, device="cuda"))
        return self.kept[-1]
