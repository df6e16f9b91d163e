"""The peers on a CPU."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

import peers_resizers
from contest import CROP_SIZE, FILL, MEAN, RESIZED, SIDE, STD, Entry, Job
from cpu_clock import microseconds

__all__ = ["entries", "microseconds", "versions"]

Array = NDArray[Any]
ToTensor = Callable[[Array, Array, bool], object]


def versions() -> str:
    return f"OpenCV {cv2.__version__}, {peers_resizers.versions()}"


def _to_tensor_methods(
    like: Array, mean: Sequence[float], std: Sequence[float]
) -> dict[str, ToTensor]:
    """Ways from an image like this one to normalised RGB planes."""
    planes = list(np.empty((3, *like.shape[:2]), like.dtype))
    values = np.arange(256, dtype=np.float32) / np.float32(255)
    tables = [(values - np.float32(mean[c])) / np.float32(std[c]) for c in range(3)]

    def by_plane(
        convert: Callable[[int, Array, Array], object], src: Array, out: Array, bgr: bool
    ) -> None:
        cv2.split(src, planes)
        for c in range(3):
            convert(c, planes[2 - c if bgr else c], out[c])

    def weigh(c: int, plane: Array, out: Array) -> None:
        cv2.addWeighted(plane, 1 / 255 / std[c], plane, 0, -mean[c] / std[c], out, cv2.CV_32F)

    def with_numpy(c: int, plane: Array, out: Array) -> None:
        np.divide(plane, np.float32(255), out=out)
        if mean[c]:
            out -= np.float32(mean[c])
            out /= np.float32(std[c])

    def blob(src: Array, out: Array, bgr: bool) -> None:
        params = cv2.dnn.Image2BlobParams()
        params.mean = tuple(255 * each for each in mean)
        params.scalefactor = tuple(1 / 255 / each for each in std)
        params.swapRB = bgr
        cv2.dnn.blobFromImageWithParams(src, out[None], params)

    methods: dict[str, ToTensor] = {
        "blobFromImage": blob,
        "split, addWeighted": partial(by_plane, weigh),
        "split, NumPy": partial(by_plane, with_numpy),
    }
    if like.dtype == np.uint8:
        methods["split, LUT"] = partial(
            by_plane, lambda c, plane, out: cv2.LUT(plane, tables[c], out)
        )
    return methods


def _letterbox(job: Job) -> Iterator[Entry]:
    count = len(job.frames)
    converted = [np.empty((*job.size(i)[::-1], 3), np.uint8) for i in range(count)]
    contents = [job.content(i) for i in range(count)]
    canvas = np.empty((SIDE, SIDE, 3), np.uint8)
    tensor = np.empty((count, 3, SIDE, SIDE), np.float32)

    def run(to_tensor: ToTensor) -> None:
        for i, (left, top, width, height) in enumerate(contents):
            frame = job.frames[i]
            if job.is_nv12:
                frame = cv2.cvtColor(frame, cv2.COLOR_YUV2RGB_NV12, converted[i])
            canvas[:top] = canvas[top + height :] = FILL
            canvas[:, :left] = canvas[:, left + width :] = FILL
            cv2.resize(frame, (width, height), canvas[top : top + height, left : left + width])
            to_tensor(canvas, tensor[i], not job.is_nv12)

    for method, to_tensor in _to_tensor_methods(canvas, [0] * 3, [1] * 3).items():
        tensor.fill(-1)
        yield Entry("OpenCV", f"resize, {method}", partial(run, to_tensor), lambda: tensor)


def _resizers(frame: Array, size: tuple[int, int], filter: str) -> Iterator[peers_resizers.Resizer]:
    return peers_resizers.resizers(frame, size, filter, cv2.getNumThreads())


def _resize(job: Job) -> Iterator[Entry]:
    frame, size = job.frames[0], RESIZED[job.filter]
    out = np.empty((*size[::-1], 3), frame.dtype)
    flag = getattr(cv2, f"INTER_{job.filter.upper()}")
    yield Entry(
        "OpenCV", "resize", lambda: cv2.resize(frame, size, out, interpolation=flag), lambda: out
    )
    if frame.dtype == np.uint8:
        for peer, resize, as_array in _resizers(frame, size, job.filter):
            yield Entry(peer, "resize", resize, partial(as_array, resize()))


def _classify(job: Job) -> Iterator[Entry]:
    """OpenCV has no antialiased bilinear filter. It gets its area filter."""
    frame = job.frames[0]
    size, (x, y, width, height) = job.short_side
    resized = np.empty((*size[::-1], 3), np.uint8)
    cropped = resized[y : y + height, x : x + width]
    tensor = np.empty((3, height, width), np.float32)

    def with_opencv(to_tensor: ToTensor) -> None:
        cv2.resize(frame, size, resized, interpolation=cv2.INTER_AREA)
        to_tensor(cropped, tensor, False)

    def with_another(resizer: peers_resizers.Resizer, to_tensor: ToTensor) -> None:
        _, resize, as_array = resizer
        to_tensor(as_array(resize())[y : y + height, x : x + width], tensor, False)

    runs = {"OpenCV": with_opencv} | {
        each[0]: partial(with_another, each) for each in _resizers(frame, size, "pillow_bilinear")
    }
    for method, to_tensor in _to_tensor_methods(cropped, MEAN, STD).items():
        for peer, run in runs.items():
            tensor.fill(-9)
            yield Entry(peer, f"resize, {method}", partial(run, to_tensor), lambda: tensor)


def _convert(code: int, job: Job) -> Iterator[Entry]:
    out = cv2.cvtColor(job.frames[0], code)
    yield Entry("OpenCV", "cvtColor", lambda: cv2.cvtColor(job.frames[0], code, out), lambda: out)


def _to_tensor(job: Job) -> Iterator[Entry]:
    frame = job.frames[0]
    tensor = np.empty((3, *frame.shape[:2]), np.float32)
    for method, to_tensor in _to_tensor_methods(frame, MEAN, STD).items():
        tensor.fill(-9)
        yield Entry("OpenCV", method, partial(to_tensor, frame, tensor, False), lambda: tensor)


def _warp(job: Job) -> Iterator[Entry]:
    frame, out = job.frames[0], np.empty_like(job.frames[0])
    affine = job.name == "warp_affine"
    function, matrix = (
        (cv2.warpAffine, job.matrix[:2]) if affine else (cv2.warpPerspective, job.matrix)
    )
    yield Entry("OpenCV", "warp", partial(function, frame, matrix, job.size(), out), lambda: out)


def _warp_letterbox(job: Job) -> Iterator[Entry]:
    rgb, canvas = np.empty((*job.size()[::-1], 3), np.uint8), np.empty((SIDE, SIDE, 3), np.uint8)
    tensor, matrix = np.empty((3, SIDE, SIDE), np.float32), job.matrix[:2]

    def run(to_tensor: ToTensor) -> None:
        cv2.cvtColor(job.frames[0], cv2.COLOR_YUV2RGB_NV12, rgb)
        cv2.warpAffine(rgb, matrix, (SIDE, SIDE), canvas, borderValue=(FILL,) * 3)
        to_tensor(canvas, tensor, False)

    for method, to_tensor in _to_tensor_methods(canvas, [0] * 3, [1] * 3).items():
        yield Entry("OpenCV", f"warp, {method}", partial(run, to_tensor), lambda: tensor)


def _remap(job: Job) -> Iterator[Entry]:
    """OpenCV has no stretched maps. It gets a full one, whose making is not timed."""
    maps, border = job.maps, cv2.BORDER_CONSTANT
    if job.name == "remap_grid":
        size = np.array(job.size(), np.float32)
        places = np.moveaxis(np.indices(job.size()[::-1], np.float32)[::-1], 0, -1).copy()
        at = (places + 0.5) * 3 / size
        moves = cv2.remap(maps[0], at, None, cv2.INTER_CUBIC, None, cv2.BORDER_REPLICATE)
        maps, border = [places + moves * (size - 1)], cv2.BORDER_REFLECT_101
    outs = [np.empty_like(frame) for frame in job.frames]
    flag = getattr(cv2, f"INTER_{job.remap_filter.upper()}")

    def run(pairs: list[tuple[Array, Array | None]]) -> None:
        for frame, pair, out in zip(job.frames, pairs, outs, strict=True):
            cv2.remap(frame, *pair, flag, out, border)

    forms: dict[str, list[tuple[Array, Array | None]]] = {
        "paired map": [(map, None) for map in maps],
        "two maps": [(map[..., 0].copy(), map[..., 1].copy()) for map in maps],
    }
    for method, pairs in forms.items():
        yield Entry("OpenCV", method, partial(run, pairs), lambda: np.concatenate(outs, None))


def _crops(job: Job) -> Iterator[Entry]:
    slices = [
        frame[y1:y2, x1:x2]
        for frame, boxes in zip(job.frames, job.boxes, strict=True)
        for x1, y1, x2, y2 in boxes
    ]
    resized = np.empty((*CROP_SIZE[::-1], 3), np.uint8)
    planes = list(np.empty((3, *CROP_SIZE[::-1]), np.uint8))
    tensor = np.empty((len(slices), 3, *CROP_SIZE[::-1]), np.float16)
    values = np.arange(256, dtype=np.float32) / np.float32(255)
    tables = [
        ((values - np.float32(MEAN[c])) / np.float32(STD[c])).astype(np.float16).view(np.uint16)
        for c in range(3)
    ]

    def run() -> None:
        for part, out in zip(slices, tensor.view(np.uint16), strict=True):
            cv2.split(cv2.resize(part, CROP_SIZE, resized), planes)
            for c in range(3):
                cv2.LUT(planes[2 - c], tables[c], out[c])

    yield Entry("OpenCV", "resize, split, LUT", run, lambda: tensor)


_KINDS: dict[str, Callable[[Job], Iterator[Entry]]] = {
    "warp_affine": _warp,
    "warp_perspective": _warp,
    "warp_letterbox_nv12": _warp_letterbox,
    "remap": _remap,
    "crops": _crops,
    "letterbox": _letterbox,
    "resize": _resize,
    "classify": _classify,
    "nv12_to_rgb": partial(_convert, cv2.COLOR_YUV2RGB_NV12),
    "rgb_to_i420": partial(_convert, cv2.COLOR_RGB2YUV_I420),
    "to_tensor": _to_tensor,
}


def entries(job: Job, place: str) -> Iterator[Entry]:
    cv2.setNumThreads(-1 if place == "cpu" else 1)
    return _KINDS[job.kind](job)
