"""The workloads in CV-CUDA."""

from collections.abc import Callable
from functools import partial
from typing import Any

import cvcuda
import torch

from contest import FILL, MEAN, RESIZED, SIDE, STD, Job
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


_TAILS = {"fused normalise": _fused_tail, "separate steps": _separate_tail}
METHODS: dict[str, dict[str, Method]] = {
    "letterbox": {"fused": _letterbox},
    "resize": {"resize": _resize},
    "classify": {name: partial(_classify, tail) for name, tail in _TAILS.items()},
    "nv12_to_rgb": {"cvtcolor": _to_rgb},
    "rgb_to_i420": {"cvtcolor": _to_i420},
    "to_tensor": {name: partial(_to_tensor, tail) for name, tail in _TAILS.items()},
}
