"""The workloads in OpenCV."""

import statistics
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from contest import FILL, RESIZED, SIDE, Entry, Job

Array = NDArray[Any]


def versions() -> str:
    return f"OpenCV {cv2.__version__}"


def microseconds(entry: Entry) -> float:
    samples = []
    for _ in range(41):
        start = time.perf_counter()
        entry.run()
        samples.append(time.perf_counter() - start)
    return statistics.median(samples) * 1e6


def _to_tensor_methods() -> dict[str, Callable[[Array, Array, bool], object]]:
    """Ways from a padded 8-bit image to RGB float planes."""
    planes = list(np.empty((3, SIDE, SIDE), np.uint8))
    table = np.arange(256, dtype=np.float32) / np.float32(255)

    def by_plane(
        convert: Callable[[Array, Array], object], src: Array, out: Array, bgr: bool
    ) -> None:
        cv2.split(src, planes)
        for plane, target in zip(planes, out[::-1] if bgr else out, strict=True):
            convert(plane, target)

    def blob(src: Array, out: Array, bgr: bool) -> None:
        params = cv2.dnn.Image2BlobParams()
        params.scalefactor = (1 / 255,) * 3
        params.swapRB = bgr
        cv2.dnn.blobFromImageWithParams(src, out[None], params)

    return {
        "blobFromImage": blob,
        "split, LUT": partial(by_plane, lambda plane, out: cv2.LUT(plane, table, out)),
        "split, multiply": partial(
            by_plane, lambda plane, out: cv2.multiply(plane, 1, out, 1 / 255, cv2.CV_32F)
        ),
        "split, NumPy": partial(
            by_plane, lambda plane, out: np.divide(plane, np.float32(255), out=out)
        ),
    }


def entries(job: Job, place: str) -> Iterator[Entry]:
    cv2.setNumThreads(-1 if place == "cpu" else 1)
    count = len(job.frames)
    if job.kind == "resize":
        resized = np.empty((count, *RESIZED[job.name][::-1], 3), np.uint8)

        def resize() -> None:
            for frame, out in zip(job.frames, resized, strict=True):
                cv2.resize(frame, RESIZED[job.name], out)

        yield Entry("OpenCV", "resize", resize, lambda: resized)
        return

    converted = [np.empty((*job.size(i)[::-1], 3), np.uint8) for i in range(count)]
    contents = [job.content(i) for i in range(count)]
    canvas = np.empty((SIDE, SIDE, 3), np.uint8)
    tensor = np.empty((count, 3, SIDE, SIDE), np.float32)

    def letterbox(to_tensor: Callable[[Array, Array, bool], object]) -> None:
        for i, (left, top, width, height) in enumerate(contents):
            frame = job.frames[i]
            if job.is_nv12:
                frame = cv2.cvtColor(frame, cv2.COLOR_YUV2RGB_NV12, converted[i])
            canvas[:top] = canvas[top + height :] = FILL
            canvas[:, :left] = canvas[:, left + width :] = FILL
            cv2.resize(frame, (width, height), canvas[top : top + height, left : left + width])
            to_tensor(canvas, tensor[i], not job.is_nv12)

    for method, to_tensor in _to_tensor_methods().items():
        tensor.fill(-1)
        yield Entry("OpenCV", f"resize, {method}", partial(letterbox, to_tensor), lambda: tensor)
