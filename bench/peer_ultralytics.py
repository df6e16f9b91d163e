"""The detection workloads in Ultralytics, and in the same steps on torchvision."""

from collections.abc import Iterator
from importlib.util import find_spec
from typing import Any

import numpy as np
import torch
import torchvision

from contest import Entry, Job

CAPACITY = 300


def _with_torchvision(heads: Any, is_v8: bool) -> list[Any]:
    results = []
    for head in heads:
        rows = head.T[head[4:].amax(0) > 0.25] if is_v8 else head[head[:, 4] > 0.25]
        scores, classes = (rows[:, 4:] if is_v8 else rows[:, 5:] * rows[:, 4:5]).max(1)
        boxes = torchvision.ops.box_convert(rows[:, :4], "cxcywh", "xyxy")
        keep = torchvision.ops.nms(boxes + classes[:, None] * 7680, scores, 0.7)[:CAPACITY]
        results.append(boxes[keep[scores[keep] > 0.25]])
    return results


def entries(job: Job, place: str) -> Iterator[Entry]:
    torch.set_num_threads(torch.get_num_interop_threads() if place == "cpu" else 1)
    heads = torch.from_numpy(np.stack(job.frames)).to("cuda" if place == "cuda" else "cpu")
    is_v8 = "v8" in job.name

    def entry(peer: str, method: str, run: Any) -> Entry:
        def output() -> Any:
            padded = np.zeros((len(heads), CAPACITY, 4), np.float32)
            for slots, found in zip(padded, run(), strict=True):
                slots[: len(found)] = found[:, :4].cpu()
            return padded

        return Entry(peer, method, run, output, waits=True)

    yield entry("torchvision", "nms", lambda: _with_torchvision(heads, is_v8))
    if is_v8 and find_spec("ultralytics"):
        from ultralytics.utils.nms import non_max_suppression

        yield entry(
            "Ultralytics", "non_max_suppression", lambda: non_max_suppression(heads, 0.25, 0.7)
        )
