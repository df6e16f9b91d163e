"""Times antialiased resizes on a GPU from Python, at models' sizes and at seeded ones."""

import argparse
import statistics
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import cycle, product
from pathlib import Path
from typing import Any

import numpy as np
import torch

import twincv as tc
from contest import MEAN, STD
from gpu_chain import microseconds
from report import publish, table, time_text

FRAME, PHOTO = (1920, 1080), (4032, 3024)
SEEDS = 1, 2, 3
# Small jobs rotate over copies, so that they do not run from the L2 cache.
WORKING_SET = 200e6
SWEEP_BYTES = 120e6
WORST = 6


@dataclass(frozen=True)
class Case:
    count: int
    source: tuple[int, int]
    output: tuple[int, int]
    filter: str = "torch_bicubic"
    format: str = "rgb"
    # Or "photos", which are a list with any sides; "boxes" of eight frames; or "letterbox".
    kind: str = "resize"

    def __str__(self) -> str:
        source = {"photos": "sides 200 to 1200", "boxes": "boxes of 32 to 400"}.get(
            self.kind, "{}x{}".format(*self.source)
        )
        how = {"photos": "the torchvision preset", "letterbox": "letterboxed"}.get(
            self.kind, f"`{self.filter}`"
        )
        format = {"rgb": "", "rgb_planar": " planar"}.get(self.format, f" {self.format.upper()}")
        return "{} of {}{} to {}x{}, {}".format(self.count, source, format, *self.output, how)

    def plan(self) -> tc.Preprocess:
        if self.kind == "photos":
            return tc.Preprocess.torchvision(pillow=12)
        fit = (tc.Letterbox if self.kind == "letterbox" else tc.Stretch)(self.output)
        normalization = tc.Normalization(MEAN, STD, divisor=255)
        return tc.Preprocess(
            fit, interpolation=self.filter, normalization=normalization, dtype="float16"
        )


CASES = [
    Case(256, (640, 480), (224, 224)),
    Case(256, (640, 480), (224, 224), "pillow_bicubic"),
    Case(256, (640, 480), (224, 224), format="rgb_planar"),
    Case(32, FRAME, (384, 384)),
    Case(32, FRAME, (384, 384), format="nv12"),
    Case(32, FRAME, (1932, 1092)),
    Case(32, FRAME, (1932, 1092), format="rgb_planar"),
    Case(8, PHOTO, (1148, 840)),
    Case(8, PHOTO, (224, 224), "pillow_bicubic"),
    Case(1, PHOTO, (224, 224), "pillow_bicubic"),
    Case(8, (2480, 3508), (1448, 2048), "pillow_lanczos"),
    Case(256, (0, 0), (224, 224), kind="photos"),
    Case(512, FRAME, (224, 224), "pillow_bicubic", kind="boxes"),
    Case(32, (1280, 720), (640, 640), "linear", "nv12", "letterbox"),
]


@cache
def copy_bytes_per_microsecond() -> float:
    source, target = torch.empty((2, 1 << 29), dtype=torch.uint8, device="cuda")
    return 2 * int(source.nbytes) / microseconds(partial(target.copy_, source))


def noise(format: str, width: int, height: int, *batch: int) -> Any:
    shape = {"rgb_planar": (3, height, width), "nv12": (height * 3 // 2, width)}.get(
        format, (height, width, 4 if format == "rgba" else 3)
    )
    return torch.randint(0, 256, (*batch, *shape), dtype=torch.uint8, device="cuda")


def inputs(case: Case, seed: int) -> tuple[list[Any], float]:
    """A call's arguments, and the bytes that it must read. Seeds from 1 move sides by up to 5%."""
    rng = np.random.default_rng(seed)
    if case.kind == "photos":
        sizes = rng.integers(200, 1201, (case.count, 2))
        # The crop takes 224 of the short side's 256.
        return [[noise("rgb", *size) for size in sizes.tolist()]], 3 * (
            (sizes.min(1) * 0.875) ** 2
        ).sum()
    unit = 2 if case.format == "nv12" else 1
    scales = rng.uniform(0.95, 1.05, 2) if seed else np.ones(2)
    size = [
        unit * round(side * scale / unit) for side, scale in zip(case.source, scales, strict=True)
    ]
    if case.kind != "boxes":
        images = noise(case.format, *size, case.count)
        return [images], images.nbytes
    sides = rng.integers(32, 401, (8, case.count // 8, 2))
    corners = rng.integers(0, size - sides)
    boxes = torch.tensor(np.concatenate([corners, corners + sides], 2), dtype=torch.float32)
    return [noise("rgb", *size, 8), boxes.cuda()], 3 * sides.prod(2).sum()


def on_host(argument: Any) -> Any:
    return [each.cpu() for each in argument] if isinstance(argument, list) else argument.cpu()


def prepare(case: Case, seed: int) -> tuple[Callable[[], object], float]:
    """A call whose output has been checked against the CPU's, and its floor."""
    plan = case.plan()

    def run(arguments: list[Any], out: Any = None) -> Any:
        if case.kind == "boxes":
            return plan.crop(*arguments, out=out)
        return plan(arguments[0], case.format, out=out)[0]

    calls: list[Callable[[], object]] = []
    moved = 0.0
    while moved * len(calls) < WORKING_SET:
        arguments, read = inputs(case, seed)
        out = run(arguments)
        if not calls and not torch.equal(out.cpu(), run(list(map(on_host, arguments)))):
            raise RuntimeError(f"{case} differs from the CPU with seed {seed}")
        calls.append(partial(run, arguments, out))
        moved = read + out.nbytes
    turns = cycle(calls)
    return lambda: next(turns)(), moved / copy_bytes_per_microsecond()


def wall_clock(call: Callable[[], object], repeats: int = 21) -> float:
    samples = []
    for _ in range(repeats):
        start = time.perf_counter()
        call()
        torch.cuda.synchronize()
        samples.append(time.perf_counter() - start)
    return statistics.median(samples) * 1e6


def workload_rows() -> Iterator[list[str]]:
    for case in CASES:
        call, floor = prepare(case, 0)
        ours, wall = microseconds(call), wall_clock(call)
        seeded = [microseconds(call) / least for call, least in map(partial(prepare, case), SEEDS)]
        ratios = f"{ours / floor:.2f}", f"{min(seeded):.2f} to {max(seeded):.2f}"
        yield [str(case), time_text(ours), time_text(floor), *ratios, time_text(wall)]


def sweep_cases() -> Iterator[Case]:
    filters = "torch_bilinear", "torch_bicubic", "pillow_bicubic", "pillow_lanczos"
    ratios = 1 / 20, 1 / 9, 0.23, 0.45, 0.9, 1.4, 3
    for ratio, filter, format in product(ratios, filters, ("rgb", "rgb_planar", "nv12")):
        source = PHOTO if ratio < 0.2 else FRAME if ratio < 1 else (640, 480)
        output = 4 * round(source[0] * ratio / 4), round(source[1] * ratio)
        one = Case(1, source, output, filter, format)
        moved = source[0] * source[1] * (1.5 if format == "nv12" else 3) + 6 * output[0] * output[1]
        yield replace(one, count=int(SWEEP_BYTES // moved) + 1)


def sweep() -> str:
    results = []
    for case in sweep_cases():
        call, floor = prepare(case, SEEDS[0])
        results.append((microseconds(call) / floor, str(case)))
    results.sort(reverse=True)
    median = statistics.median(ratio for ratio, _ in results)
    rows = [[case, f"{ratio:.2f}"] for ratio, case in results[:WORST]]
    return (
        f"Of {len(results)} cases, {sum(ratio > 4 for ratio, _ in results)} take over 4 times the "
        f"floor. The median is {median:.1f}. The slowest:\n\n"
    ) + table(["Case", "× floor"], rows)  # noqa: RUF001


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--docs", type=Path, help="the folder whose performance.md gets the tables")
    docs = parser.parse_args().docs
    header = ["Workload", "twincv", "Floor", "× floor", "At seeded sizes", "Wall clock"]  # noqa: RUF001
    rate = copy_bytes_per_microsecond() / 1e3
    machine = f"{torch.cuda.get_device_name()}. A copy moves {rate:.0f} GB/s."
    publish(docs, "antialiased", f"{machine}\n\n{table(header, workload_rows())}")
    publish(docs, "antialiased sweep", sweep())


if __name__ == "__main__":
    main()
