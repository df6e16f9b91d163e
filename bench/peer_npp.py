"""The workloads in NPP, called through ctypes."""

import ctypes
import os
from collections.abc import Callable
from functools import cache
from typing import Any

import torch

from contest import FILL, MEAN, RESIZED, SIDE, STD, Job
from gpu_chain import Chain, stream

FILTERS = {"linear": 2, "cubic": 4, "area": 8}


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


def _resize_views(chain: Chain, sources: Any, targets: Any, filter: str) -> None:
    pairs = [
        (source.data_ptr(), source.stride(0), target.data_ptr(), target.stride(0))
        for source, target in zip(sources, targets, strict=True)
    ]
    table = torch.tensor(pairs, dtype=torch.int64, device="cuda")
    chain.kept.insert(0, table)
    before, after = (
        (_Size(each.shape[2], each.shape[1]), _Rect(0, 0, each.shape[2], each.shape[1]))
        for each in (sources, targets)
    )
    if len(pairs) > 1:
        tail = FILTERS[filter], _at(table), len(pairs)
        chain.add(_call, "ig", "ResizeBatch_8u_C3R", *before, *after, *tail)
    else:
        arguments = _at(sources), pairs[0][1], *before, _at(targets), pairs[0][3], *after
        chain.add(_call, "ig", "Resize_8u_C3R", *arguments, FILTERS[filter])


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
    _resize_views(chain, pixels, canvas[:, top : top + rows, left : left + columns], "linear")
    _to_planes(chain, canvas, not job.is_nv12, [0] * 3, [1] * 3)


def _resize(job: Job, chain: Chain) -> None:
    _resize_views(chain, chain.frames, chain.empty(*RESIZED[job.filter][::-1], 3), job.filter)


def _classify(job: Job, chain: Chain) -> None:
    """NPP has no antialiased bilinear filter. It gets its area filter, on the crop alone."""
    resized, crop = job.short_side
    x, y, side, _ = (round(n * job.size()[0] / resized[0]) for n in crop)
    cropped = chain.empty(*crop[2:], 3)
    _resize_views(chain, chain.frames[:, y : y + side, x : x + side], cropped, "area")
    _to_planes(chain, cropped, False, MEAN, STD)


METHODS: dict[str, dict[str, Callable[[Job, Chain], object]]] = {
    "letterbox": {"chain": _letterbox},
    "resize": {"resize": _resize},
    "classify": {"chain": _classify},
    "nv12_to_rgb": {"per frame": _to_rgb},
    "to_tensor": {"chain": lambda _, chain: _to_planes(chain, chain.frames, False, MEAN, STD)},
}
