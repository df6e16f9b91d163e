"""Looks for cliffs: varies a usual call, beside OpenCV or NPP."""

import argparse
import importlib
import math
import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import cv2
import numpy as np

import twincv as tc
from report import publish, table, time_text

RESIZES = "nearest", "linear", "cubic", "area", "lanczos4", "pillow_bilinear"
WARPS = "nearest", "linear", "cubic"
SIZES = (64, 64), (256, 256), (1024, 1024), (3840, 2160), (7680, 4320)
RATIOS = 1 / 16, 1 / 8, 0.23, 1 / 3, 1 / 2, 1.3, 2, 4, 8
GPU_BATCH = 8
WORST = 10
SCALING_ROUNDS = 5

Clock = Callable[[Callable[[], object]], float]


@dataclass(frozen=True)
class Case:
    filter: str
    degrees: int | None = None  # For a warp.
    size: tuple[int, int] = (1920, 1080)
    ratio: float = 0.7
    channels: int = 3
    dtype: str = "uint8"
    spare: int = 0  # Pixels of padding after each row.
    batch: int = 1

    @property
    def output(self) -> tuple[int, int]:
        ratio = self.ratio if self.degrees is None else 1
        return round(self.size[0] * ratio), round(self.size[1] * ratio)

    @property
    def matrix(self) -> Any:
        return cv2.getRotationMatrix2D((self.size[0] / 2, self.size[1] / 2), self.degrees, 1)

    def __str__(self) -> str:
        before, after = ("{}x{}".format(*size) for size in (self.size, self.output))
        what = f"to {after}" if self.degrees is None else f"turned {self.degrees}°"
        images = f"{self.batch} of {before}x{self.channels} {self.dtype}"
        return f"`{self.filter}`, {images} {what}{', odd pitch' * self.spare}"


def usual_cases(batch: int) -> list[Case]:
    resizes = [Case(filter, batch=batch) for filter in RESIZES]
    return resizes + [Case(filter, 30, batch=batch) for filter in WARPS]


def at_ratio(case: Case, ratio: float) -> Case:
    return replace(case, ratio=ratio, size=case.size if ratio < 2 else (480, 270))


def variations(usual: Case) -> Iterator[Case]:
    yield from (usual, replace(usual, spare=1), replace(usual, batch=1))
    yield from (replace(usual, size=size) for size in SIZES)
    yield from (replace(usual, size=(256, 256), batch=batch) for batch in (1, 10, 100, 1024))
    yield from (replace(usual, channels=channels) for channels in (1, 2, 4))
    yield from (replace(usual, dtype=dtype) for dtype in ("uint16", "int16", "float16", "float32"))
    if usual.degrees is not None:
        yield from (replace(usual, degrees=degrees) for degrees in (0, 5, 15, 45, 60, 90))
        return
    yield from (at_ratio(usual, ratio) for ratio in RATIOS)
    # Wider types have kernels of their own, and often one channel: depth, or a mask.
    for dtype, channels, ratio in product(("uint16", "float32"), (1, 3), (0.23, 1 / 2, 2)):
        yield at_ratio(replace(usual, dtype=dtype, channels=channels), ratio)


def our_call(case: Case, source: Any, out: Any) -> Callable[[], object]:
    if case.degrees is None:
        return partial(tc.resize, source, case.output, case.filter, out=out)
    return partial(tc.warp_affine, source, case.matrix, case.output, case.filter, out=out)


def shapes(case: Case) -> list[tuple[int, ...]]:
    return [(case.batch, h, w + case.spare, case.channels) for w, h in (case.size, case.output)]


def on_cpu(case: Case) -> list[Callable[[], object]]:
    source, out = (np.full(shape, 100, case.dtype) for shape in shapes(case))
    source, out = source[:, :, : case.size[0]], out[:, :, : case.output[0]]
    if "pillow" in case.filter or case.dtype == "float16":
        return [our_call(case, source, out)]
    flag, matrix = getattr(cv2, f"INTER_{case.filter.upper()}"), case.degrees is None or case.matrix

    def with_opencv() -> None:
        for image, result in zip(source, out, strict=True):
            if case.degrees is None:
                cv2.resize(image, case.output, result, interpolation=flag)
            else:
                cv2.warpAffine(image, matrix, case.output, result, flag)

    return [our_call(case, source, out), with_opencv]


def on_gpu(case: Case) -> list[Callable[[], object]]:
    torch, npp = map(importlib.import_module, ("torch", "peer_npp"))
    source, out = (
        torch.randint(200, shape, dtype=torch.uint8, device="cuda").to(getattr(torch, case.dtype))
        for shape in shapes(case)
    )
    source, out = source[:, :, : case.size[0]], out[:, :, : case.output[0]]
    chain = npp.Chain(source)
    try:
        if case.degrees is None:
            npp.resize_views(chain, source, out, case.filter)
        else:
            npp.warp_views(chain, "WarpAffine", source, out, case.matrix, case.filter)
        chain.run()
    except (AttributeError, KeyError, RuntimeError):  # It lacks the type, or the filter.
        return [our_call(case, source, out)]
    return [our_call(case, source, out), chain.run]


def worst_cases(times: dict[Case, list[float]], peer: str) -> str:
    leads = {case: both[1] / both[0] for case, both in times.items() if len(both) == 2}
    rows = [
        [str(case), *map(time_text, times[case]), f"{leads[case]:.2f}"]
        for case in sorted(leads, key=leads.__getitem__)
    ]
    summary = (
        f"Of {len(times)} cases, {peer} has {len(leads)}, and is faster in"
        f" {sum(lead < 1 for lead in leads.values())}. The geometric mean of the lead is"
        f" {math.exp(np.mean(np.log(list(leads.values())))):.1f}. The smallest:\n\n"
    )
    return summary + table(["Case", "twincv", peer, "Lead"], rows[:WORST])


def growth(calls: Callable[[Case], list[Callable[[], object]]], clock: Clock) -> str:
    """From jobs of 200 MB, which is past the caches, to ten times those."""
    rows = []
    for usual in usual_cases(1):
        large, long = (
            replace(usual, size=(10880, 6120)),
            replace(usual, size=(256, 256), batch=1024),
        )
        pairs = (large, replace(large, size=(34406, 19353))), (long, replace(long, batch=10240))
        times = [[clock(calls(case)[0]) for case in pair] for pair in pairs]
        name = f"`{usual.filter}`{', turned' * (usual.degrees is not None)}"
        rows.append([name, *(f"{after / before:.1f}" for before, after in times)])
    return table(["Times as long", "Ten times the pixels", "Ten times the batch"], rows)


def thread_scaling(clock: Clock) -> str:
    counts = [2**i for i in range(len(os.sched_getaffinity(0)).bit_length())]
    cases = Case("linear", batch=32), Case("cubic", batch=32), Case("linear", 30, batch=32)
    rows = []
    copy = Case("nearest", ratio=1, batch=32)  # It shows what the memory allows.
    for case in (copy, *cases, Case("pillow_bilinear", size=(500, 375), batch=256)):
        call = on_cpu(case)[0]
        times = np.empty((SCALING_ROUNDS, len(counts)))
        for turn, column in np.ndindex(times.shape):  # In turns, since the machine's pace drifts.
            tc.set_threads(counts[column])
            times[turn, column] = clock(call)
        gains = np.median(times[:, :1] / times[:, 1:], axis=0)
        rows.append([str(case), *(f"{gain:.1f}" for gain in gains)])
    return table(["Times as fast as one thread", *map(str, counts[1:])], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("place", choices=["cpu", "threads", "cuda"])
    parser.add_argument("--filter", default="", help="a regular expression for the cases' names")
    parser.add_argument("--growth", action="store_true", help="time very large jobs instead")
    parser.add_argument("--docs", type=Path, help="the folder of performance.md, to update it")
    options = parser.parse_args()
    is_gpu = options.place == "cuda"
    clock = importlib.import_module("gpu_chain" if is_gpu else "cpu_clock")
    if is_gpu:
        clock.stream()
    cv2.setNumThreads(1)
    tc.set_threads(1)
    if options.place == "threads":
        return publish(options.docs, "threads", thread_scaling(clock.microseconds))
    calls_of = on_gpu if is_gpu else on_cpu
    if options.growth:
        text = growth(calls_of, clock.microseconds)
        return publish(options.docs, f"growth {options.place}", text)

    usual = usual_cases(GPU_BATCH if is_gpu else 1)
    times: dict[Case, list[float]] = {}
    for case in dict.fromkeys(case for each in usual for case in variations(each)):
        if re.search(options.filter, str(case)):
            times[case] = [clock.microseconds(call) for call in calls_of(case)]
            print(case, *map(time_text, times[case]), sep="\t", flush=True)
    if options.filter:
        return
    text = worst_cases(times, "NPP" if is_gpu else "OpenCV")
    publish(options.docs, f"sweep {options.place}", text)


if __name__ == "__main__":
    main()
