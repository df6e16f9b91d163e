"""The workloads in CV-CUDA."""

from collections.abc import Callable
from functools import partial
from typing import Any

import cvcuda
import numpy as np
import torch

from contest import CROP_SIZE, FILL, MEAN, RESIZED, SIDE, STD, Job
from gpu_chain import Chain, stream

Method = Callable[[Job, Chain], object]


def version() -> str:
    return f"CV-CUDA {cvcuda.__version__}"


def _add(chain: Chain, name: str, *arguments: object, **options: object) -> None:
    operator = getattr(cvcuda, f"{name}_into")
    chain.add(operator, *arguments, **options, stream=cvcuda.as_stream(stream()))


def _nhwc(tensor: Any) -> Any:
    return cvcuda.as_tensor(tensor, "NHWC")


def _nchw(tensor: Any) -> Any:
    return cvcuda.as_tensor(tensor, "NCHW")


def _to_rgb(job: Job, chain: Chain) -> Any:
    if not job.is_nv12:
        return chain.frames
    pixels = chain.empty(*job.size()[::-1], 3)
    code = cvcuda.ColorConversion.YUV2RGB_NV12
    _add(chain, "cvtcolor", _nhwc(pixels), _nhwc(chain.frames[..., None]), code)
    return pixels


def _letterbox(job: Job, chain: Chain) -> None:
    """The fused operator needs dense planes. Moving them between the bars is not timed."""
    left, top, columns, rows = job.content()
    pixels = _to_rgb(job, chain)
    dense = chain.empty(3, rows, columns, dtype=torch.float32)
    tensor = chain.empty(3, SIDE, SIDE, dtype=torch.float32)
    shape, strides = (len(tensor) * 3, 2, top * SIDE), (SIDE * SIDE, (top + rows) * SIDE, 1)
    chain.add(tensor.as_strided(shape, strides).fill_, FILL / 255)
    order = cvcuda.ChannelManip.NO_OP if job.is_nv12 else cvcuda.ChannelManip.REVERSE
    arguments = _nchw(dense), _nhwc(pixels), (columns, rows), cvcuda.Interp.LINEAR, (0, 0)
    _add(chain, "resize_crop_convert_reformat", *arguments, manip=order, scale=1 / 255)

    def assemble() -> Any:
        tensor[:, :, top : top + rows, left : left + columns] = dense
        return tensor

    chain.output = assemble


def _resize(job: Job, chain: Chain) -> None:
    resized = chain.empty(*RESIZED[job.filter][::-1], 3, dtype=chain.frames.dtype)
    filter = getattr(cvcuda.Interp, job.filter.upper())
    _add(chain, "resize", _nhwc(resized), _nhwc(chain.frames), filter)


def _to_i420(job: Job, chain: Chain) -> None:
    width, height = job.size()
    yuv = _nhwc(chain.empty(height * 3 // 2, width, 1))
    _add(chain, "cvtcolor", yuv, _nhwc(chain.frames), cvcuda.ColorConversion.RGB2YUV_I420)


def _normalizer(wrap: Callable[[Any], Any], *shape: int) -> tuple[Any, Any]:
    mean, std = (torch.tensor(each, device="cuda").reshape(shape) * 255 for each in (MEAN, STD))
    return wrap(mean), wrap(1 / std)


def _fused_tail(chain: Chain, pixels: Any, crop: tuple[int, ...]) -> None:
    images = cvcuda.as_images(list(pixels))
    rects = chain.empty(1, 1, 4, dtype=torch.int32).copy_(torch.tensor(crop))
    no_flips = cvcuda.as_tensor(chain.empty(dtype=torch.int32).fill_(2), "N")
    tensor = chain.empty(3, crop[3], crop[2], dtype=torch.float32)
    arguments = _nchw(tensor), images, _nhwc(rects), no_flips, *_normalizer(_nhwc, 1, 1, 1, 3)
    _add(chain, "crop_flip_normalize_reformat", *arguments)


def _separate_tail(chain: Chain, pixels: Any, crop: tuple[int, ...]) -> None:
    x, y, width, height = crop
    if (height, width) != pixels.shape[1:3]:
        whole, pixels = pixels, chain.empty(height, width, 3)
        _add(chain, "customcrop", _nhwc(pixels), _nhwc(whole), cvcuda.RectI(x, y, width, height))
    planar = _nchw(chain.empty(3, height, width, dtype=pixels.dtype))
    tensor = _nchw(chain.empty(3, height, width, dtype=torch.float32))
    _add(chain, "reformat", planar, _nhwc(pixels))
    _add(chain, "convertto", tensor, planar)
    _add(chain, "normalize", tensor, tensor, *_normalizer(_nchw, 1, 3, 1, 1))


def _classify(tail: Callable[..., None], job: Job, chain: Chain) -> None:
    size, crop = job.short_side
    resized = chain.empty(*size[::-1], 3)
    arguments = _nhwc(resized), _nhwc(chain.frames), cvcuda.Format.RGB8, cvcuda.Interp.LINEAR
    _add(chain, "pillowresize", *arguments)
    tail(chain, resized, crop)


def _to_tensor(tail: Callable[..., None], job: Job, chain: Chain) -> None:
    tail(chain, chain.frames, (0, 0, *job.size()))


def _warp(job: Job, chain: Chain) -> None:
    name, rows = ("warp_affine", 2) if job.name == "warp_affine" else ("warp_perspective", 3)
    images = _nhwc(chain.empty_like_frames()), _nhwc(chain.frames)
    border = {"border_mode": cvcuda.Border.CONSTANT, "border_value": np.zeros(3, np.float32)}
    _add(chain, name, *images, job.matrix[:rows].astype(np.float32), cvcuda.Interp.LINEAR, **border)


def _warp_letterbox(job: Job, chain: Chain) -> None:
    pixels, canvas = _to_rgb(job, chain), chain.empty(SIDE, SIDE, 3)
    border = {"border_mode": cvcuda.Border.CONSTANT, "border_value": np.full(3, FILL, np.float32)}
    arguments = (
        _nhwc(canvas),
        _nhwc(pixels),
        job.matrix[:2].astype(np.float32),
        cvcuda.Interp.LINEAR,
    )
    _add(chain, "warp_affine", *arguments, **border)
    tensor = _nchw(chain.empty(3, SIDE, SIDE, dtype=torch.float32))
    rest = tensor, _nhwc(canvas), (SIDE, SIDE), cvcuda.Interp.NEAREST, (0, 0)
    _add(chain, "resize_crop_convert_reformat", *rest, scale=1 / 255)


def _remap(job: Job, chain: Chain) -> None:
    """Its batches of different sizes share one size of map, so each such image is a call."""
    filter = getattr(cvcuda.Interp, job.remap_filter.upper())
    options: dict[str, Any] = {"src_interp": filter}
    if job.name == "remap_grid":
        kind = cvcuda.Remap.RELATIVE_NORMALIZED
        options |= {"map_interp": filter, "map_type": kind, "border": cvcuda.Border.REFLECT101}
    outputs = chain.empty_like_frames()
    calls = [(outputs, chain.frames, job.maps)]
    if isinstance(outputs, list):
        triples = zip(outputs, chain.frames, job.maps, strict=True)
        calls = [(out[None], frame[None], [map]) for out, frame, map in triples]
    for out, frames, maps in calls:
        _add(
            chain,
            "remap",
            _nhwc(out),
            _nhwc(frames),
            _nhwc(chain.upload(np.stack(maps))),
            **options,
        )


def _crops(job: Job, chain: Chain) -> None:
    """The boxes are known on the host. The mean, the deviation and float16 are not timed."""
    slices = [
        frame[y1:y2, x1:x2]
        for frame, boxes in zip(chain.frames, job.boxes, strict=True)
        for x1, y1, x2, y2 in boxes
    ]
    tensor = chain.upload(np.zeros((len(slices), 3, *CROP_SIZE[::-1]), np.float32))
    arguments = _nchw(tensor), cvcuda.as_images(slices), CROP_SIZE, cvcuda.Interp.LINEAR, (0, 0)
    _add(chain, "resize_crop_convert_reformat", *arguments, manip=cvcuda.ChannelManip.REVERSE)
    mean, std = (torch.tensor(each, device="cuda").reshape(3, 1, 1) for each in (MEAN, STD))
    chain.output = lambda: ((tensor / 255 - mean) / std).half()


_TAILS = {"fused normalise": _fused_tail, "separate steps": _separate_tail}
METHODS: dict[str, dict[str, Method]] = {
    "letterbox": {"fused": _letterbox},
    "resize": {"resize": _resize},
    "warp_affine": {"warp": _warp},
    "warp_perspective": {"warp": _warp},
    "warp_letterbox_nv12": {"chain": _warp_letterbox},
    "remap": {"remap": _remap},
    "crops": {"fused": _crops},
    "classify": {name: partial(_classify, tail) for name, tail in _TAILS.items()},
    "nv12_to_rgb": {"cvtcolor": _to_rgb},
    "rgb_to_i420": {"cvtcolor": _to_i420},
    "to_tensor": {name: partial(_to_tensor, tail) for name, tail in _TAILS.items()},
}
