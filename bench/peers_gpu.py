"""The workloads in CV-CUDA and NPP. PyTorch holds their memory and their clock."""

import ctypes
import os
import statistics
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

import cvcuda
import numpy as np
import torch
from contest import FILL, RESIZED, SIDE, Entry, Job

Step = Callable[[], object]

# As in suite.cc: small jobs rotate over copies, so that they do not run from the L2 cache.
WORKING_SET = 200e6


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
def _stream() -> Any:
    stream = torch.cuda.Stream()
    torch.cuda.set_stream(stream)
    return stream


@cache
def _npp_library(part: str) -> ctypes.CDLL:
    home = os.environ.get("CUDA_HOME", "/usr/local/cuda")
    return ctypes.CDLL(f"{home}/lib64/libnpp{part}.so")


def _npp(part: str, name: str, *arguments: object) -> Step:
    gpu = torch.cuda.get_device_properties(0)
    context = _StreamContext(
        _stream().cuda_stream,
        0,
        gpu.multi_processor_count,
        gpu.max_threads_per_multi_processor,
        1024,
        gpu.shared_memory_per_block,
        gpu.major,
        gpu.minor,
        1,
    )
    function = getattr(_npp_library(part), f"nppi{name}_Ctx")

    def call() -> None:
        if (status := function(*arguments, context)) < 0:
            raise RuntimeError(f"nppi{name} returned {status}")

    return call


def _at(tensor: Any) -> ctypes.c_void_p:
    return ctypes.c_void_p(tensor.data_ptr())


def _pointers(*tensors: Any) -> Any:
    return (ctypes.c_void_p * len(tensors))(*map(_at, tensors))


def _empty(*shape: int, dtype: Any = torch.uint8) -> Any:
    return torch.zeros(shape, dtype=dtype, device="cuda")


def versions() -> str:
    get_version = _npp_library("c").nppGetLibVersion
    get_version.restype = ctypes.POINTER(ctypes.c_int)
    return f"CV-CUDA {cvcuda.__version__}, NPP {get_version()[0]}.{get_version()[1]}"


def microseconds(entry: Entry) -> float:
    """The GPU is held while the calls are queued, so Python's pace does not count."""
    calls = 8
    samples = []
    for _ in range(9):
        start, stop = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        torch.cuda._sleep(40_000_000)
        start.record()
        for _ in range(calls):
            entry.run()
        stop.record()
        stop.synchronize()
        samples.append(float(start.elapsed_time(stop)) * 1e3 / calls)
    return statistics.median(samples)


def _npp_chain(job: Job, frames: Any) -> tuple[list[Step], Any, list[Any]]:
    """Returns its steps, its output and what they point to. The padding is written only once."""
    count, (width, height) = len(frames), job.size(0)
    steps, pixels = [], frames
    if job.is_nv12:
        pixels = _empty(count, height, width, 3)
        for frame, rgb in zip(frames, pixels, strict=True):
            planes = _pointers(frame, frame[height:])
            arguments = planes, width, _at(rgb), width * 3, _Size(width, height)
            steps.append(_npp("icc", "NV12ToRGB_8u_P2C3R", *arguments))

    left, top, *resized = job.content(0) if job.letterboxes else (0, 0, *RESIZED)
    canvas = _empty(count, *((SIDE, SIDE) if job.letterboxes else RESIZED[::-1]), 3).fill_(FILL)
    pairs = [
        (source.data_ptr(), source.stride(0), target[top, left].data_ptr(), target.stride(0))
        for source, target in zip(pixels, canvas, strict=True)
    ]
    table = torch.tensor(pairs, dtype=torch.int64, device="cuda")
    source = _Size(width, height), _Rect(0, 0, width, height)
    target = _Size(*resized), _Rect(0, 0, *resized)
    linear = 2
    if count > 1:
        steps.append(_npp("ig", "ResizeBatch_8u_C3R", *source, *target, linear, _at(table), count))
    else:
        corner = _at(canvas[0, top, left]), SIDE * 3
        steps.append(
            _npp("ig", "Resize_8u_C3R", _at(pixels), width * 3, *source, *corner, *target, linear)
        )
    if not job.letterboxes:
        return steps, lambda: canvas, [pixels, table]

    # From here the batch is one image, so each step is one call.
    area = SIDE * SIDE
    planar, tensor = _empty(count, 3, area), _empty(count, 3, area, dtype=torch.float32)
    order = planar[0] if job.is_nv12 else [planar[0, c] for c in (2, 1, 0)]
    whole, scale = _Size(SIDE, count * 3 * SIDE), (ctypes.c_float(0), ctypes.c_float(1))
    split = _at(canvas), area * 3, _pointers(*order), area * 3, _Size(area, count)
    steps.append(_npp("idei", "Copy_8u_C3P3R", *split))
    steps.append(
        _npp("idei", "Scale_8u32f_C1R", _at(planar), SIDE, _at(tensor), SIDE * 4, whole, *scale)
    )
    return steps, lambda: tensor, [pixels, table, canvas, planar]


def _cvcuda_chain(job: Job, frames: Any) -> tuple[list[Step], Any, list[Any]]:
    """The same for CV-CUDA, with its fused operator and PyTorch's fill for the padding.

    The operator needs dense planes. Moving them between the bars is not timed.
    """
    count, (width, height) = len(frames), job.size(0)
    stream, linear = cvcuda.as_stream(_stream()), cvcuda.Interp.LINEAR
    steps: list[Step] = []
    pixels = _empty(count, height, width, 3) if job.is_nv12 else frames
    source = cvcuda.as_tensor(pixels, "NHWC")
    if job.is_nv12:
        yuv, code = cvcuda.as_tensor(frames[..., None], "NHWC"), cvcuda.ColorConversion.YUV2RGB_NV12
        steps.append(lambda: cvcuda.cvtcolor_into(source, yuv, code, stream=stream))
    if not job.letterboxes:
        resized = _empty(count, *RESIZED[::-1], 3)
        whole = cvcuda.as_tensor(resized, "NHWC")
        return (
            [lambda: cvcuda.resize_into(whole, source, linear, stream=stream)],
            lambda: resized,
            [],
        )

    left, top, columns, rows = job.content(0)
    tensor = _empty(count, 3, SIDE, SIDE, dtype=torch.float32)
    dense = _empty(count, 3, rows, columns, dtype=torch.float32)
    content = cvcuda.as_tensor(dense, "NCHW")
    # The bars above and below, as one view.
    bars = tensor.as_strided((count * 3, 2, top * SIDE), (SIDE * SIDE, (top + rows) * SIDE, 1))
    order = cvcuda.ChannelManip.NO_OP if job.is_nv12 else cvcuda.ChannelManip.REVERSE
    steps.append(lambda: bars.fill_(FILL / 255))
    steps.append(
        lambda: cvcuda.resize_crop_convert_reformat_into(
            content,
            source,
            (columns, rows),
            linear,
            (0, 0),
            manip=order,
            scale=1 / 255,
            stream=stream,
        )
    )

    def assemble() -> Any:
        tensor[:, :, top : top + rows, left : left + columns] = dense
        return tensor

    return steps, assemble, [pixels]


def _entry(job: Job, peer: str, method: str, make: Callable[[Job, Any], Any]) -> Entry:
    host = torch.from_numpy(np.stack(job.frames))
    inputs = [host.cuda() for _ in range(int(WORKING_SET // (host.numel() + 4e6)) + 1)]
    chains = [(*make(job, frames), frames) for frames in inputs]

    def run() -> None:
        chains.insert(0, chains.pop())
        for step in chains[0][0]:
            step()

    return Entry(peer, method, run, lambda: chains[0][1]().cpu().numpy())


def entries(job: Job, place: str) -> Iterator[Entry]:
    del place
    _stream()
    if "mixed" in job.name:  # Neither letterboxes a batch of different sizes.
        return
    yield _entry(job, "CV-CUDA", "fused" if job.letterboxes else "resize", _cvcuda_chain)
    yield _entry(job, "NPP", "chain" if job.letterboxes else "resize", _npp_chain)
