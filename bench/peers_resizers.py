"""Libraries that only resize 8-bit images. Each gets an image of its own kind, and leaves it so."""

import importlib
import importlib.machinery
import importlib.metadata
import importlib.util
import os
import sys
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any

import cykooz_resizer as cykooz
import numpy as np
import pic_scale
import torch
from numpy.typing import NDArray
from PIL import Image
from torchvision.transforms.v2 import functional

# A peer, a call that resizes, and how that call's result becomes an array.
Resizer = tuple[str, Callable[[], Any], Callable[[Any], NDArray[Any]]]

# The nearest that they have. All but torchvision's are antialiased.
FILTERS = {"linear": "BILINEAR", "cubic": "BICUBIC", "area": "BOX", "pillow_bilinear": "BILINEAR"}


@cache
def _pillow_simd() -> Any:
    """Its package is PIL too, so it is installed apart and loaded under another name."""
    spec = importlib.machinery.ModuleSpec("pillow_simd", None, is_package=True)
    spec.submodule_search_locations = [os.environ["TWINCV_PILLOW_SIMD"] + "/PIL"]
    sys.modules[spec.name] = package = importlib.util.module_from_spec(spec)
    vars(package).update(
        __version__=importlib.import_module("pillow_simd._version").__version__,
        UnidentifiedImageError=OSError,
        _plugins=[],
    )
    return importlib.import_module("pillow_simd.Image")


def versions() -> str:
    names = "Pillow", "torchvision", "cykooz.resizer", "pic-scale"
    found = [f"{name} {importlib.metadata.version(name).split('+')[0]}" for name in names]
    return ", ".join([*found, f"Pillow-SIMD {_pillow_simd().__version__}"])


def resizers(
    frame: NDArray[Any], size: tuple[int, int], filter: str, threads: int
) -> Iterator[Resizer]:
    name = FILTERS[filter]
    for peer, module in (("Pillow", Image), ("Pillow-SIMD", _pillow_simd())):
        yield (
            peer,
            partial(module.fromarray(frame).resize, size, module.Resampling[name]),
            np.asarray,
        )

    torch.set_num_threads(threads)
    if filter != "area":
        tensor = torch.from_numpy(frame).permute(2, 0, 1)
        mode = functional.InterpolationMode[name]
        resize = partial(functional.resize, tensor, size[::-1], mode, None, "pillow" in filter)
        yield "torchvision", resize, lambda result: result.permute(1, 2, 0).numpy()

    kind = getattr(cykooz.FilterType, name.lower().replace("bicubic", "catmull_rom"))
    pool = cykooz.ResizerThreadPool(threads) if threads > 1 else None
    options = cykooz.ResizeOptions(cykooz.ResizeAlg.convolution(kind), thread_pool=pool)
    source = cykooz.ImageData(*frame.shape[1::-1], cykooz.PixelType.U8x3, frame.tobytes())
    target = cykooz.ImageData(*size, cykooz.PixelType.U8x3)
    yield (
        "cykooz",
        partial(cykooz.Resizer().resize, source, target, options),
        lambda _: np.frombuffer(target.get_buffer(), np.uint8).reshape(*size[::-1], 3),
    )

    plan = pic_scale.Plan(
        frame.shape[1::-1], size, getattr(pic_scale.Resampling, name), "RGB", workers=threads
    )
    yield "pic-scale", partial(plan.resize, Image.fromarray(frame)), np.asarray
