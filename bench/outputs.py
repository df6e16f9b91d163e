"""Times what follows a model against its library's own code, by the wall clock from Python."""

import argparse
import statistics
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import torch
import torchvision
import transformers
from ultralytics.utils import nms, ops

import twincv as tc
from report import publish, table, time_text
from yolo_heads import obb_head, segment_outputs, smooth_maps

Call = Callable[[], Any]
Workload = tuple[str, Call, Call]  # Its name, twincv's call and the library's.
RNG = np.random.default_rng(0)


def placed(fit: Any, size: tuple[int, int], count: int = 1) -> list[tc.Placement]:
    return tc.Preprocess(fit)(np.zeros(size[::-1], np.uint8))[1] * count


def masks(
    put: Callable[[Any], Any], size: tuple[int, int], most: int, form: str = "bytes"
) -> Workload:
    head, prototypes = (put(each[None]) for each in segment_outputs(RNG, objects=most, rows=8400))
    placements = placed(tc.Letterbox(640), size)

    def ours() -> Any:
        return tc.detect(
            head, "yolov8", placements, max_detections=most, prototypes=prototypes, mask_form=form
        )[0]

    def stock() -> Any:
        (found,) = nms.non_max_suppression(head, 0.25, 0.7, max_det=most, nc=80)
        boxes = ops.scale_boxes((640, 640), found[:, :4], size[::-1])
        return ops.process_mask_native(prototypes[0], found[:, 6:], boxes, size[::-1])

    assert (
        tc.detect(head, "yolov8", placements, max_detections=most, prototypes=prototypes)[0].masks
        != stock()
    ).sum() < 999
    return "{} masks for {}x{}, as {}".format(most, *size, form), ours, stock


def rotated(put: Callable[[Any], Any]) -> Workload:
    head, placements = (
        put(obb_head(RNG, objects=125, rows=21504)[None]),
        placed(tc.Letterbox(1024), (1920, 1080)),
    )

    def stock() -> Any:
        (found,) = nms.non_max_suppression(head, 0.25, 0.7, nc=15, rotated=True)
        return ops.scale_boxes((1024, 1024), found[:, :4], (1080, 1920), xywh=True)

    return (
        "Rotated boxes, 1,000 candidates",
        lambda: tc.detect(head, "yolov8_obb", placements)[0],
        stock,
    )


def queries(put: Callable[[Any], Any], name: str, count: int) -> Workload:
    """Ten queries of each image have found something."""
    layout, rows, classes = ("detr", 100, 92) if name == "Detr" else ("detr_sigmoid", 300, 80)
    logits = RNG.normal(-6, 1.5, (count, rows, classes)).astype(np.float32)
    logits[..., -1] += 9 * (name == "Detr")
    logits[:, :10, 3] += 14
    outputs = SimpleNamespace(
        logits=put(logits), pred_boxes=put(RNG.random((count, rows, 4), np.float32))
    )
    placements = placed(tc.Stretch(640), (1920, 1080), count)
    method = getattr(transformers, f"{name}ImageProcessor")().post_process_object_detection
    stock = partial(method, outputs, 0.5, [(1080, 1920)] * count)
    return (
        f"{name}, batch of {count}",
        lambda: list(tc.detect(outputs, layout, placements, 0.5)),
        stock,
    )


def labels(put: Callable[[Any], Any], classes: int, size: tuple[int, int]) -> Workload:
    outputs = SimpleNamespace(logits=put(smooth_maps(RNG, 1, classes, 128, 128)))
    stock = partial(
        transformers.SegformerImageProcessor().post_process_semantic_segmentation,
        outputs,
        [size[::-1]],
    )
    return (
        "{} classes of 128x128 to {}x{}".format(classes, *size),
        partial(tc.segment, outputs, placed(tc.Stretch(512), size)),
        stock,
    )


def depths(put: Callable[[Any], Any], count: int, size: tuple[int, int]) -> Workload:
    outputs = SimpleNamespace(predicted_depth=put(smooth_maps(RNG, count, 518, 518)))
    stock = partial(
        transformers.DPTImageProcessor().post_process_depth_estimation,
        outputs,
        [size[::-1]] * count,
    )
    return (
        "{} of 518x518 depths to {}x{}".format(count, *size),
        partial(tc.restore, outputs, placed(tc.Stretch(518), size, count)),
        stock,
    )


def tiles(put: Callable[[Any], Any]) -> Workload:
    _, placements, frames = tc.Preprocess(tc.Letterbox(640), dtype="uint8").tiles(
        np.zeros((2160, 3840), np.uint8)
    )
    heads = np.stack([segment_outputs(RNG, side=1)[0][:84] for _ in frames])
    found = tc.detect(put(heads), "yolov8", placements, max_detections=30)

    def stock() -> Any:
        used = torch.arange(30, device=found.counts.device) < found.counts[:, None]
        lists = [each[used] for each in (found.boxes, found.scores, found.classes)]
        kept = torchvision.ops.batched_nms(*lists, 0.5)
        return [each[kept] for each in lists]

    return (
        f"Merging {len(frames)} tiles of 30 boxes",
        lambda: tc.merge(found, frames, metric="iou")[0],
        stock,
    )


def workloads(device: str) -> Iterator[Workload]:
    def put(values: Any) -> Any:
        return torch.from_numpy(values).to(device)

    yield masks(put, (1920, 1080), 20)
    for form in "bytes", "bits", "cropped":
        yield masks(put, (3840, 2160), 100, form)
    yield rotated(put)
    for name in "Detr", "RTDetr":
        yield from (queries(put, name, count) for count in (1, 8))
    yield from (labels(put, 150, size) for size in ((683, 512), (3840, 2160)))
    yield labels(put, 19, (1920, 1080))
    yield from (depths(put, count, size) for count, size in ((1, (1920, 1080)), (8, (3840, 2160))))
    yield tiles(put)


def wall_clock(call: Call, wait: Call) -> float:
    """The median of the calls in about a third of a second. One that takes longer is timed once."""
    samples: list[float] = []
    while sum(samples) < 0.3:
        start = time.perf_counter()
        call()
        wait()
        samples.append(time.perf_counter() - start)
    return statistics.median(samples) * 1e6


def bytes_in(result: Any) -> int:
    if isinstance(result, list | tuple):
        return sum(map(bytes_in, result)) + bytes_in(getattr(result, "masks", None))
    return int(getattr(result, "nbytes", 0))


def rows(device: str) -> Iterator[list[str]]:
    wait = torch.cuda.synchronize if device == "cuda" else int
    for name, ours, stock in workloads(device):
        written = bytes_in(ours())
        if device == "cuda":
            stock()
        own, theirs = wall_clock(ours, wait), wall_clock(stock, wait)
        floor = wall_clock(partial(torch.zeros, written, dtype=torch.uint8, device=device), wait)
        yield [
            name,
            time_text(own),
            time_text(theirs),
            f"{theirs / own:.1f}",
            time_text(floor) if written > 1e6 else "",
        ]


def processor_name() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    return next((line.partition(": ")[2] for line in lines if "model name" in line), "A CPU")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("device", choices=["cpu", "cuda"])
    parser.add_argument("--docs", type=Path, help="the folder whose performance.md gets the table")
    options = parser.parse_args()
    torch.set_num_threads(1)
    tc.set_threads(1)
    machine = torch.cuda.get_device_name() if options.device == "cuda" else processor_name()
    text = table(["Workload", "twincv", "Stock", "Lead", "Floor"], rows(options.device))
    publish(
        options.docs,
        f"outputs-{options.device}",
        f"{machine}. PyTorch {torch.__version__}.\n\n{text}",
    )


if __name__ == "__main__":
    main()
