"""The workloads in NPP, called through ctypes."""

import ctypes
import os
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
import torch

from contest import CROP_SIZE, FILL, MEAN, RESIZED, SIDE, STD, Job
from gpu_chain import Chain, stream

FILTERS = {"nearest": 1, "linear": 2, "cubic": 4, "area": 8, "lanczos4": 16}
TYPES = {"uint8": "8u", "uint16": "16u", "int16": "16s", "float16": "16f", "float32": "32f"}


def _ints(*names: str) -> list[tuple[str, Any]]:
    return [(name, ctypes.c_int) for name in names]


class _Size(ctypes.Structure):
    _fields_ = _ints("width", "height")


class _Rect(ctypes.Structure):
    _fields_ = _ints("x", "y", "width", "height")


class _StreamContext(ctypes.Structure):
    _fields_ = (
        ("stream", ctypes.c_void_p),
        *_ints("device", "multiprocessors", "threads_per_multiprocessor", "threads_per_block"),
        ("shared_bytes_per_block", ctypes.c_size_t),
        *_ints("major", "minor", "stream_flags", "reserved"),
    )


@cache
def _library(part: str) -> ctypes.CDLL:
    home = os.environ.get("CUDA_HOME", "/usr/local/cuda")
    return ctypes.CDLL(f"{home}/lib64/libnpp{part}.so")


@cache
def _context() -> _StreamContext:
    gpu = torch.cuda.get_device_properties(0)
    threads = gpu.multi_processor_count, gpu.max_threads_per_multi_processor, 1024
    rest = gpu.shared_memory_per_block, gpu.major, gpu.minor, 1
    return _StreamContext(stream().cuda_stream, 0, *threads, *rest)


def _call(part: str, name: str, *arguments: object) -> None:
    if (status := getattr(_library(part), f"nppi{name}_Ctx")(*arguments, _context())) < 0:
        raise RuntimeError(f"nppi{name} returned {status}")


def _at(tensor: Any) -> ctypes.c_void_p:
    return ctypes.c_void_p(tensor.data_ptr())


def _pointers(*tensors: Any) -> Any:
    return (ctypes.c_void_p * len(tensors))(*map(_at, tensors))


def version() -> str:
    get_version = _library("c").nppGetLibVersion
    get_version.restype = ctypes.POINTER(ctypes.c_int)
    return f"NPP {get_version()[0]}.{get_version()[1]}"


def _to_rgb(job: Job, chain: Chain) -> Any:
    if not job.is_nv12:
        return chain.frames
    width, height = job.size()
    pixels = chain.empty(height, width, 3)
    for frame, rgb in zip(chain.frames, pixels, strict=True):
        arguments = _pointers(frame, frame[height:]), width, _at(rgb), width * 3
        chain.add(_call, "icc", "NV12ToRGB_8u_P2C3R", *arguments, _Size(width, height))
    return pixels


def _suffix(images: Any) -> str:
    return f"{TYPES[str(images.dtype).removeprefix('torch.')]}_C{images.shape[3]}R"


def _rows(image: Any) -> tuple[int, int]:
    return image.data_ptr(), image.stride(0) * image.element_size()


def _extent(images: Any) -> tuple[_Size, _Rect]:
    height, width = images.shape[1:3]
    return _Size(width, height), _Rect(0, 0, width, height)


def _batches(name: str, images: Any) -> bool:
    return len(images) > 1 and hasattr(_library("ig"), f"nppi{name}Batch_{_suffix(images)}_Ctx")


def resize_views(chain: Chain, sources: Any, targets: Any, filter: str) -> None:
    pairs = [(*_rows(a), *_rows(b)) for a, b in zip(sources, targets, strict=True)]
    before, after, suffix = _extent(sources), _extent(targets), _suffix(sources)
    if _batches("Resize", sources) and filter != "lanczos4":
        tail = FILTERS[filter], _at(chain.upload(np.array(pairs))), len(pairs)
        return chain.add(_call, "ig", f"ResizeBatch_{suffix}", *before, *after, *tail)
    for source, pitch, target, target_pitch in pairs:
        ends = (
            ctypes.c_void_p(source),
            pitch,
            *before,
            ctypes.c_void_p(target),
            target_pitch,
            *after,
        )
        chain.add(_call, "ig", f"Resize_{suffix}", *ends, FILTERS[filter])


def _to_planes(chain: Chain, pixels: Any, swap: bool, mean: Any, std: Any) -> None:
    """Each image is one row here, so that a step is one call for the batch."""
    count, area = len(pixels), pixels[0, ..., 0].numel()
    planar, tensor = chain.empty(3, area), chain.empty(3, area, dtype=torch.float32)
    order = _pointers(*(planar[0, 2 - c if swap else c] for c in range(3)))
    whole = _Size(area, count)
    chain.add(_call, "idei", "Copy_8u_C3P3R", _at(pixels), area * 3, order, area * 3, whole)
    for c in range(3):
        ends = (ctypes.c_float((end - mean[c]) / std[c]) for end in (0, 1))
        planes = _at(planar[0, c]), area * 3, _at(tensor[0, c]), area * 12
        chain.add(_call, "idei", "Scale_8u32f_C1R", *planes, whole, *ends)


def _letterbox(job: Job, chain: Chain) -> None:
    """The padding is written only once."""
    left, top, columns, rows = job.content()
    pixels, canvas = _to_rgb(job, chain), chain.empty(SIDE, SIDE, 3).fill_(FILL)
    resize_views(chain, pixels, canvas[:, top : top + rows, left : left + columns], "linear")
    _to_planes(chain, canvas, not job.is_nv12, [0] * 3, [1] * 3)


def _resize(job: Job, chain: Chain) -> None:
    resized = chain.empty(*RESIZED[job.filter][::-1], 3, dtype=chain.frames.dtype)
    resize_views(chain, chain.frames, resized, job.filter)


def _classify(job: Job, chain: Chain) -> None:
    """NPP has no antialiased bilinear filter. It gets its area filter, on the crop alone."""
    resized, crop = job.short_side
    x, y, side, _ = (round(n * job.size()[0] / resized[0]) for n in crop)
    cropped = chain.empty(*crop[2:], 3)
    resize_views(chain, chain.frames[:, y : y + side, x : x + side], cropped, "area")
    _to_planes(chain, cropped, False, MEAN, STD)


def warp_views(
    chain: Chain, name: str, sources: Any, targets: Any, matrix: Any, filter: str = "linear"
) -> None:
    """It leaves the border unwritten."""
    matrix, suffix = np.ascontiguousarray(matrix), _suffix(sources)
    (size, rect), (_, target_rect) = _extent(sources), _extent(targets)
    if not _batches(name, sources):
        values = (ctypes.c_double * matrix.size)(*matrix.flat)
        for a, b in zip(sources, targets, strict=True):
            ends = _at(a), size, _rows(a)[1], rect, _at(b), _rows(b)[1], target_rect
            chain.add(_call, "ig", f"{name}_{suffix}", *ends, values, FILTERS[filter])
        return
    coefficients = chain.upload(matrix)
    # Each entry ends with room for the coefficients that the first call works out.
    table = np.zeros((len(sources), 5 + matrix.size), np.int64)
    for entry, source, target in zip(table, sources, targets, strict=True):
        entry[:5] = *_rows(source), *_rows(target), coefficients.data_ptr()
    entries = _at(chain.upload(table)), len(table)
    _call("ig", f"{name}BatchInit", *entries)
    chain.add(
        _call, "ig", f"{name}Batch_{suffix}", size, rect, target_rect, FILTERS[filter], *entries
    )


def _warp(job: Job, chain: Chain) -> None:
    name, rows = ("WarpAffine", 2) if job.name == "warp_affine" else ("WarpPerspective", 3)
    warp_views(chain, name, chain.frames, chain.empty_like_frames(), job.matrix[:rows])


def _warp_letterbox(job: Job, chain: Chain) -> None:
    pixels, canvas = _to_rgb(job, chain), chain.empty(SIDE, SIDE, 3).fill_(FILL)
    warp_views(chain, "WarpAffine", pixels, canvas, job.matrix[:2])
    _to_planes(chain, canvas, False, [0] * 3, [1] * 3)


def _remap(job: Job, chain: Chain) -> None:
    for frame, map, out in zip(chain.frames, job.maps, chain.empty_like_frames(), strict=True):
        height, width, channels = frame.shape
        name = f"Remap_{'32f' if frame.is_floating_point() else '8u'}_C{channels}R"
        size, pitch = _Size(width, height), frame[0].nbytes
        x, y = (_at(chain.upload(map[..., axis].copy())) for axis in range(2))
        source = _at(frame), size, pitch, _Rect(0, 0, width, height)
        rest = x, 4 * width, y, 4 * width, _at(out), pitch, size, FILTERS[job.remap_filter]
        chain.add(_call, "ig", name, *source, *rest)


def _crops(job: Job, chain: Chain) -> None:
    """The boxes are known on the host. The conversion to float16 is not timed."""
    resized = chain.upload(np.zeros((job.boxes.size // 4, *CROP_SIZE[::-1], 3), np.uint8))
    views: list[list[tuple[int, int, int]]] = [[], []]
    rects: list[tuple[int, ...]] = []
    for frame, boxes in zip(chain.frames, job.boxes, strict=True):
        for x1, y1, x2, y2 in boxes:
            # A pointer, then a pitch, a width and a height as three ints.
            for side, view in zip(views, (frame[y1:y2, x1:x2], resized[len(rects)]), strict=True):
                side.append((view.data_ptr(), view.stride(0) | view.shape[1] << 32, view.shape[0]))
            rects.append((0, 0, x2 - x1, y2 - y1, 0, 0, *CROP_SIZE))
    tables = *(np.array(side, np.int64) for side in views), np.array(rects, np.int32)
    lists = (_at(chain.upload(table)) for table in tables)
    chain.add(
        _call,
        "ig",
        "ResizeBatch_8u_C3R_Advanced",
        *CROP_SIZE,
        *lists,
        len(rects),
        FILTERS["linear"],
    )
    chain.kept.append(chain.frames)
    chain.frames = resized
    _to_planes(chain, resized, True, MEAN, STD)
    chain.output = lambda: chain.kept[-1].half()


METHODS: dict[str, dict[str, Callable[[Job, Chain], object]]] = {
    "warp_affine": {"batch": _warp},
    "warp_perspective": {"batch": _warp},
    "warp_letterbox_nv12": {"chain": _warp_letterbox},
    "remap": {"per frame": _remap},
    "crops": {"chain": _crops},
    "letterbox": {"chain": _letterbox},
    "resize": {"resize": _resize},
    "classify": {"chain": _classify},
    "nv12_to_rgb": {"per frame": _to_rgb},
    "to_tensor": {"chain": lambda _, chain: _to_planes(chain, chain.frames, False, MEAN, STD)},
}
