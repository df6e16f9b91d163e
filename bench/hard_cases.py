"""Times from Python, beside one peer each, the calls whose cost is easiest to get wrong.

These are antialiased resizes from every kind of image, warps that lie mostly in their border, and
NMS of very many boxes. Each result is first compared with its peer's.
"""

import argparse
import re
import statistics
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
import torchvision
from PIL import Image

import cpu_clock
import twincv as tc
from report import publish, table, time_text

Call = Callable[[], Any]
SEEDS = 1, 2, 3
BORDERS = {
    "constant": cv2.BORDER_CONSTANT,
    "replicate": cv2.BORDER_REPLICATE,
    "reflect": cv2.BORDER_REFLECT,
    "reflect101": cv2.BORDER_REFLECT_101,
    "wrap": cv2.BORDER_WRAP,
}


def noise(*shape: int) -> Any:
    return np.random.default_rng(0).integers(0, 256, shape, np.uint8)


def in_turns(*calls: Call) -> list[float]:
    rounds = [[cpu_clock.microseconds(call) for call in calls] for _ in range(5)]
    return [statistics.median(each) for each in zip(*rounds, strict=True)]


def require_equal(ours: Any, theirs: Any, what: object) -> None:
    if not np.array_equal(ours, theirs):
        raise RuntimeError(f"{what} differs from its peer")


def resize_times(source: tuple[int, int], size: tuple[int, int], seed: int) -> list[float]:
    """From packed pixels, planes and Pillow, and PyTorch's. Seeds move sides by up to 5%."""
    scales = np.random.default_rng(seed).uniform(0.95, 1.05, 2) if seed else 1
    width, height = np.round(np.multiply(source, scales)).astype(int)
    packed = noise(height, width, 3)
    planar = np.ascontiguousarray(packed.transpose(2, 0, 1))
    tensor = torch.from_numpy(packed)[None].permute(0, 3, 1, 2)
    resize = partial(tc.resize, size=size, interpolation="torch_bicubic")
    calls = (
        partial(resize, packed),
        partial(resize, planar, layout="chw"),
        partial(resize, Image.fromarray(packed)),
        partial(
            torch.nn.functional.interpolate, tensor, size[::-1], mode="bicubic", antialias=True
        ),
    )
    expected = calls[3]()[0].permute(1, 2, 0).numpy()
    for result in calls[0](), calls[1]().transpose(1, 2, 0), calls[2]():
        require_equal(result, expected, source)
    return in_turns(*calls)


def resize_rows() -> Iterator[list[str]]:
    for source, size in [
        ((640, 480), (224, 224)),
        ((1920, 1080), (384, 384)),
        ((1920, 1080), (1932, 1092)),
        ((4032, 3024), (1148, 840)),
    ]:
        times, *seeded = (resize_times(source, size, seed) for seed in (0, *SEEDS))
        leads = [each[3] / each[0] for each in seeded]
        yield [
            "{}x{} to {}x{}".format(*source, *size),
            *map(time_text, times),
            f"{times[3] / times[0]:.2f}",
            f"{min(leads):.2f} to {max(leads):.2f}",
        ]


def warp(image: Any, matrix: Any, size: Any, filter: str, border: str) -> tuple[Call, Call]:
    flags = cv2.INTER_LINEAR if filter == "linear" else cv2.INTER_NEAREST
    out = tc.warp_affine(image, matrix, size)
    return (
        partial(tc.warp_affine, image, matrix, size, filter, border, out=out),
        partial(cv2.warpAffine, image, matrix, size, out.copy(), flags, BORDERS[border]),
    )


def warp_cases() -> Iterator[tuple[str, Call, Call]]:
    square, photo, frame = noise(640, 640, 3), noise(1200, 1600, 3), noise(1080, 1920, 3)
    half = cv2.getRotationMatrix2D((320, 320), 30, 0.5)
    for border in BORDERS:
        name = f"640x640 turned 30° at half size, `{border}`"
        yield name, *warp(square, half, (640, 640), "linear", border)
    shift = np.array([[1, 0, 200.5], [0, 1, 100.5]])
    name = "640x640 shifted by (200.5, 100.5), `replicate`"
    yield name, *warp(square, shift, (640, 640), "linear", "replicate")
    scale = np.eye(2, 3) * 0.625
    yield "1600x1200 warped to 1000x750", *warp(photo, scale, (1000, 750), "linear", "constant")
    turn = cv2.getRotationMatrix2D((960, 540), 30, 1)
    yield "1080p turned 30°, `nearest`", *warp(frame, turn, (1920, 1080), "nearest", "constant")
    grey = noise(1080, 1920)
    yield "1080p of one channel turned 30°", *warp(grey, turn, (1920, 1080), "linear", "constant")


def yuv_cases() -> Iterator[tuple[str, Call, Call]]:
    nv12 = noise(3240, 3840)
    plan = tc.Preprocess(tc.Stretch((640, 360)))
    matrix = cv2.getRotationMatrix2D((1920, 1080), 30, 1 / 6) - [[0, 0, 1600], [0, 0, 900]]
    yield (
        "4K NV12 turned and shrunk six times; the peer is twincv on BGR",
        partial(plan.warp_affine, nv12, matrix, format="nv12"),
        partial(plan.warp_affine, cv2.cvtColor(nv12, cv2.COLOR_YUV2BGR_NV12), matrix, format="bgr"),
    )
    photo, yolo = noise(1800, 1600), tc.Preprocess.ultralytics(608)

    def chain() -> Any:
        small = cv2.resize(cv2.cvtColor(photo, cv2.COLOR_YUV2RGB_NV12), (608, 456))
        padded = cv2.copyMakeBorder(small, 76, 76, 0, 0, cv2.BORDER_CONSTANT, value=(114,) * 3)
        return np.divide(np.ascontiguousarray(padded.transpose(2, 0, 1))[None], 255, dtype="f4")

    yield "1600x1200 NV12 letterboxed to 608x608", lambda: yolo(photo, "nv12")[0], chain


def scattered(count: int, classes: int, device: str) -> tuple[Any, Any, Any]:
    """Boxes with sides of 10 to 60, at the same density whatever their number."""
    rng = np.random.default_rng(0)
    corners = rng.uniform(0, 40 * (count / classes) ** 0.5, (count, 2))
    boxes = np.concatenate([corners, corners + rng.uniform(10, 60, (count, 2))], 1)
    return (
        torch.tensor(boxes, dtype=torch.float32, device=device),
        torch.tensor(rng.permutation(count), dtype=torch.float32, device=device),
        torch.tensor(rng.integers(0, classes, count), device=device),
    )


def nms_cases(device: str) -> Iterator[tuple[str, Call, Call]]:
    sizes = [(5000, 1), (10000, 1), (50000, 1), (100000, 1)]
    for count, classes in [(10000, 80), (100000, 80)] if device == "cpu" else sizes:
        boxes, scores, labels = scattered(count, classes, device)
        theirs = (
            partial(torchvision.ops.nms, boxes, scores, 0.5)
            if classes == 1
            else partial(torchvision.ops.batched_nms, boxes, scores, labels, 0.5)
        )
        ours = partial(tc.nms, boxes, scores, 0.5, None if classes == 1 else labels)
        yield f"NMS of {count:,} boxes" + (" in 80 classes" if classes > 1 else ""), ours, theirs


def rows_of(cases: Iterator[tuple[str, Call, Call]], exact: bool = True) -> Iterator[list[str]]:
    for name, ours, theirs in cases:
        if exact:
            require_equal(torch.as_tensor(ours()).cpu(), torch.as_tensor(theirs()).cpu(), name)
        times = in_turns(ours, theirs)
        yield [name, *map(time_text, times), f"{times[1] / times[0]:.2f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("place", choices=["cpu", "cuda"])
    parser.add_argument("--docs", type=Path, help="the folder whose performance.md gets the tables")
    arguments = parser.parse_args()
    header = ["Call", "twincv", "Peer", "Lead"]
    if arguments.place == "cuda":
        machine = f"{torch.cuda.get_device_name()}, beside torchvision {torchvision.__version__}."
        rows = table(header, rows_of(nms_cases("cuda")))
        return publish(arguments.docs, "many boxes", f"{machine}\n\n{rows}")
    for set_threads in tc.set_threads, torch.set_num_threads, cv2.setNumThreads:
        set_threads(1)
    forms = ["Resize", "Packed", "Planar", "Pillow image", "PyTorch", "Lead", "At seeded sizes"]
    name = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[:1]
    machine = ", ".join([*name, f"beside PyTorch {torch.__version__}."])
    publish(arguments.docs, "antialiased cpu", f"{machine}\n\n{table(forms, resize_rows())}")
    # OpenCV 4 rounds a warp's positions in another way.
    exact = not cv2.__version__.startswith("4.")
    cases = [*rows_of(warp_cases(), exact), *rows_of(yuv_cases()), *rows_of(nms_cases("cpu"))]
    peers = f"Beside OpenCV {cv2.__version__} and torchvision {torchvision.__version__}."
    return publish(arguments.docs, "hard cases", f"{peers}\n\n{table(header, cases)}")


if __name__ == "__main__":
    main()
