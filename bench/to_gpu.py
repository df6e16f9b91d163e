"""Times whole calls from Python, with their wait, from host frames and JPEG files to a GPU."""

import argparse
import io
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
import torchvision
from PIL import Image

import twincv as tc
from antialiased import FRAME, PHOTO, wall_clock
from report import publish, table, time_text

DISTINCT = 4


def picture(seed: int, width: int, height: int) -> Any:
    """Smooth colours under a little noise, which take about two bits a pixel as a JPEG."""
    rng = np.random.default_rng(seed)
    coarse = rng.integers(0, 256, (height // 16 + 2, width // 16 + 2, 3), np.uint8)
    smooth = cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)
    return cv2.add(smooth, rng.integers(0, 12, smooth.shape, np.uint8))


def require_equal(ours: Any, expected: Any) -> None:
    if not np.array_equal(ours.cpu(), expected):
        raise RuntimeError("the GPU's tensor differs from the CPU's")


def frame_rows() -> Iterator[list[str]]:
    plan = tc.Preprocess.ultralytics()

    def upload_first(frames: list[Any]) -> Any:
        return plan([torch.from_numpy(each).cuda() for each in frames])

    for count, size in (32, FRAME), (1, FRAME), (32, (1600, 1200)):
        frames = [picture(0, *size)]
        frames += [frames[0].copy() for _ in range(count - 1)]
        ours = partial(plan, frames, device="cuda")
        require_equal(ours()[0], plan(frames)[0])
        times = wall_clock(ours), wall_clock(partial(upload_first, frames))
        yield ["{} of {}x{}".format(count, *size), *map(time_text, times)]


def jpeg_row(count: int, size: tuple[int, int], pool: ThreadPoolExecutor) -> list[str]:
    plan = tc.Preprocess.torchvision(pillow=12)
    files = []
    for seed in range(DISTINCT):
        file = io.BytesIO()
        Image.fromarray(picture(seed, *size)).save(file, "jpeg", quality=90)
        files.append(file.getvalue())
    files *= count // DISTINCT
    arrays = [np.frombuffer(each, np.uint8).copy() for each in files]
    decode = partial(torchvision.io.decode_jpeg, list(map(torch.from_numpy, arrays)), device="cuda")
    calls: list[Callable[[], Any]] = [
        partial(plan, files, device="cuda"),
        partial(plan, files, device="cuda", hardware=False),
        decode,
        lambda: list(pool.map(partial(cv2.imdecode, flags=cv2.IMREAD_COLOR), arrays)),
    ]
    expected = plan(files)[0]
    for call in calls[:2]:
        require_equal(call()[0], expected)
    theirs = decode()[0].permute(1, 2, 0).cpu().numpy()
    cells = [time_text(wall_clock(call, 7)) for call in calls]
    cells[2] += f" ({(theirs != tc.read_image(files[0])).mean():.0%})"
    return ["{} of {}x{}".format(count, *size), *cells]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--docs", type=Path, help="the folder whose performance.md gets the tables")
    docs = parser.parse_args().docs
    machine = f"{torch.cuda.get_device_name()}, with {cv2.getNumberOfCPUs()} cores."
    header = ["Frames", '`device="cuda"`', "Uploaded by PyTorch first"]
    publish(docs, "frames", f"{machine}\n\n{table(header, frame_rows())}")
    header = [
        "Files",
        "twincv",
        "`hardware=False`",
        "torchvision's decoder",
        "OpenCV's, on threads",
    ]
    with ThreadPoolExecutor(cv2.getNumberOfCPUs()) as pool:
        rows = [jpeg_row(*case, pool) for case in ((256, (500, 375)), (32, FRAME), (8, PHOTO))]
    publish(docs, "jpegs", table(header, rows))


if __name__ == "__main__":
    main()
