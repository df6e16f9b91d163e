"""transformers' own processors, varied settings for them, and a comparison of results."""

import random
import re
from functools import partial
from pathlib import Path

import numpy as np
import torch
import transformers
from PIL import Image


def class_names(kind):
    """Of every "Image" or "Video" processor, on both pipelines."""
    files = Path(transformers.__file__).parent.glob(f"models/*/{kind.lower()}_processing_*.py")
    pattern = re.compile(rf"^class (\w+{kind}Processor(?:Pil)?)\(", re.MULTILINE)
    names = {name for file in files for name in pattern.findall(file.read_text())}
    return sorted(name for name in names if hasattr(transformers, name) and name[:4] != "Auto")


def pixels(seed, width, height, channels=3):
    """Noise, with saturated blocks that make a filter overshoot."""
    generator = np.random.default_rng(seed)
    array = generator.integers(0, 256, (height, width, channels), np.uint8)
    array[: height // 3, : width // 2] = 255
    array[height // 3 : height // 2, width // 4 :] = 0
    return array


def picture(seed, width, height):
    return Image.fromarray(pixels(seed, width, height))


def difference(ours, theirs, in_list=False):
    """Where two results differ in a key, a type, a shape or a byte, or None."""
    if hasattr(theirs, "keys"):
        if set(ours) != set(theirs):
            return f"keys {sorted(ours)} for {sorted(theirs)}"
        found = ((key, difference(ours[key], theirs[key])) for key in theirs)
        return next((f"{key}: {text}" for key, text in found if text), None)
    # A video's frames are one array here, and a list in a few classes.
    is_clip = in_list and isinstance(theirs, list) and getattr(ours, "ndim", 0) == 4
    if is_clip or (isinstance(theirs, list | tuple) and isinstance(ours, list | tuple)):
        if len(ours) != len(theirs):
            return f"{len(ours)} entries for {len(theirs)}"
        return next(filter(None, map(partial(difference, in_list=True), ours, theirs)), None)
    if type(ours) is not type(theirs):
        return f"{type(ours).__name__} for {type(theirs).__name__}"
    if not isinstance(theirs, np.ndarray | torch.Tensor):
        return None if ours == theirs else f"{ours} for {theirs}"
    if (ours.dtype, ours.shape) != (theirs.dtype, theirs.shape):
        return f"{ours.dtype} {tuple(ours.shape)} for {theirs.dtype} {tuple(theirs.shape)}"
    ours, theirs = (_bits(each) for each in (ours, theirs))
    return None if np.array_equal(ours, theirs) else f"{np.mean(ours != theirs):.2%} of the values"


def _bits(array):
    if isinstance(array, torch.Tensor):
        array = (array.view(torch.int16) if array.dtype == torch.bfloat16 else array).cpu().numpy()
    return array.view(f"u{array.itemsize}")


def _other_values(name, value, rng):
    if name.endswith("resample"):
        return [0, 1, 2, 3]
    if name.endswith(("image_mean", "image_std")):
        return [[round(rng.uniform(0.2, 0.7), 3) for _ in range(3)]]
    if name == "rescale_factor":
        return [1 / 256, 1 / 127.5, 0.0039]
    if isinstance(value, bool) or (value is None and name.startswith("do_")):
        return [not value]
    if name in ("size", "crop_size", "pad_size", "high_res_size"):
        sides = [rng.randrange(40, 400) for _ in range(2)]
        own = dict(value or {})
        scaled = {key: max(side * 2 // 7, 1) for key, side in own.items() if side}
        forms = [dict(zip(keys, sorted(sides), strict=False)) for keys in _SIZE_FORMS]
        return [*[scaled] * 4 * bool(scaled), *forms, {"height": sides[0], "width": sides[0]}]
    if isinstance(value, int):
        return [value + 1, max(value // 2, 1)]
    if isinstance(value, float):
        return [value * 0.83]
    return _OTHER_VALUES.get(name, [])


_SIZE_FORMS = [
    ("height", "width"),
    ("width", "height"),
    ("shortest_edge",),
    ("longest_edge",),
    ("shortest_edge", "longest_edge"),
    ("max_height", "max_width"),
]
_OTHER_VALUES = {
    "downsample_mode": ["4x", "16x"],
    "image_grid_pinpoints": [[[224, 448], [448, 224], [448, 448]], [[384, 768], [768, 384]]],
    "limit_type": ["min", "resize_long"],
    "max_pixels": [100_000],
    "max_side": [200],
    "min_pixels": [50_000],
    "rescale_image_frac": [0.5, 2.0],
    "size_divisor": [32],
    "vision_input_type": ["vanilla"],
}
_PAN_AND_SCAN = {
    "pan_and_scan_min_crop_size": 64,
    "pan_and_scan_max_num_crops": 4,
    "pan_and_scan_min_ratio_to_activate": 1.2,
}


def variations(stock, seed):
    """Settings in which each of the processor's own has changed once, alone or beside others."""
    rng = random.Random(seed)
    choices = {
        name: values
        for name in sorted(stock.valid_kwargs.__annotations__)
        if (values := _other_values(name, getattr(stock, name, None), rng))
    }
    for name in choices:
        names = [name, *rng.sample(sorted(choices), rng.choice([0, 0, 1, 2]))]
        settings = {each: rng.choice(choices[each]) for each in names}
        if settings.get("do_center_crop") and not getattr(stock, "crop_size", None):
            settings.setdefault("crop_size", {"height": 90, "width": 120})
        yield settings | (_PAN_AND_SCAN if "do_pan_and_scan" in settings else {})
