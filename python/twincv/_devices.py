"""Where a call's results go."""

import importlib.util
import re
from functools import lru_cache
from typing import Any

import numpy as np

from twincv import _core
from twincv._frameworks import (
    CUPY,
    HOST,
    NUMPY,
    TORCH,
    Framework,
    framework_of,
    gpu_framework,
    is_instance,
)

_CURRENT = -2


@lru_cache
def _parse(text: str) -> int:
    found = re.fullmatch(r"cpu|cuda|(?:cuda:)?([0-9]{1,4})", text.lower())
    if found is None:
        raise ValueError(f'device is "{text}"; expected "cpu", "cuda", or one such as "cuda:0"')
    return HOST if found[0] == "cpu" else _CURRENT if found[1] is None else int(found[1])


def _holder() -> Framework:
    """The framework of a GPU's results, where neither the inputs nor the device name one."""
    if gpu_framework() is None:
        for name in "torch", "cupy":
            if importlib.util.find_spec(name) is not None:
                importlib.import_module(name)
                break
    if (framework := gpu_framework()) is None:
        raise TypeError("device is a GPU, so PyTorch or CuPy must be installed to hold the result")
    return framework


def destination(device: Any, out: Any, framework: Framework, source: int) -> tuple[Framework, int]:
    """The framework and device of the results, given those of the first input."""
    if device is None:
        while isinstance(out, list | tuple) and out:
            out = out[0]
        own = framework_of(out) or (NUMPY if isinstance(out, np.ndarray) else None)
        index = source if own is None else own.describe(out)[2]
        return (framework if own is None or index == source else own), index
    if is_instance(device, "cupy.cuda", "Device"):
        return CUPY, int(device.id)
    index = _parse(str(device))
    if is_instance(device, "torch", "device"):
        framework = TORCH
    if index == HOST:
        return NUMPY if framework is CUPY else framework, HOST
    if index == _CURRENT and source != HOST:
        return framework, source
    _core.require_cuda()
    framework = framework if framework in (TORCH, CUPY) else _holder()
    return framework, framework.current_device() if index == _CURRENT else index
