"""What a processor returns."""

import importlib.util
import math
import sys
from collections import UserDict
from functools import cache
from typing import Any, Self

import numpy as np

from twincv._frameworks import NUMPY, framework_of

# FeatureForm, as in twincv/processor.h.
_ARRAY, _ARRAYS, _SEPARATE_ARRAYS, _JOINED_ARRAYS, _NUMBER, _NUMBERS, _SEPARATE_NUMBERS = range(7)
_STACKED = _ARRAYS, _JOINED_ARRAYS, _NUMBERS


class Features(UserDict[str, Any]):
    """In the place of transformers' BatchFeature, while that has not been imported."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self.__dict__["data"][name]
        except KeyError:
            raise AttributeError(name) from None

    def to(self, *arguments: Any, **options: Any) -> Self:
        """PyTorch's ``to`` for each tensor. A dtype changes only those of floats."""

        def moved(value: Any) -> Any:
            if isinstance(value, list):
                return list(map(moved, value))
            if not hasattr(value, "is_floating_point"):
                return value
            if value.is_floating_point():
                return value.to(*arguments, **options)
            return value.to(value.new_empty(0).to(*arguments, **options).device)

        self.data = {key: moved(value) for key, value in self.items()}
        return self


def container() -> Any:
    """The class of a result."""
    stock = sys.modules.get("transformers.image_processing_base")
    return getattr(stock, "BatchFeature", Features)()


@cache
def _has_torch() -> bool:
    return importlib.util.find_spec("torch") is not None


def torch_for(return_tensors: Any, by_default: bool) -> Any:
    """The module, if results on the host are to be its tensors."""
    if return_tensors not in (None, "pt", "np"):
        raise ValueError(f'return_tensors is {return_tensors!r}; expected "pt", "np" or None')
    if return_tensors == "pt" or (return_tensors is None and by_default and _has_torch()):
        return sys.modules.get("torch") or importlib.import_module("torch")
    return None


def _in_framework(values: Any, dtype: str, torch: Any, return_tensors: Any) -> Any:
    """bfloat16 comes as int16, unless PyTorch holds it."""
    if type(values) is np.ndarray and torch is not None:
        values = torch.from_numpy(values)
    elif return_tensors == "pt" and type(values) is not torch.Tensor:
        values = torch.from_dlpack(values)
    elif return_tensors == "np" and type(values) is not np.ndarray:
        raise ValueError('return_tensors is "np"; expected "pt" or None for results on a GPU')
    return (framework_of(values) or NUMPY).view(values, dtype) if dtype == "bfloat16" else values


def finish(features: list[Any], torch: Any, return_tensors: Any) -> dict[str, Any]:
    """From the extension's descriptions. A feature without values gives its shape."""
    data = {}
    for key, form, dtype, stacked, shapes, values in features:
        is_whole = form in (_ARRAY, _NUMBER) or (return_tensors and form in _STACKED)
        if values is None:
            data[key] = stacked if stacked is not None else list(map(tuple, shapes))
            continue
        if type(values) is bytearray:
            values = np.frombuffer(values, dtype).reshape(-1 if stacked is None else stacked)
        is_array = form < _NUMBER or (return_tensors and form != _SEPARATE_NUMBERS)
        if is_array:
            if form >= _NUMBER and dtype == "float64" and torch is not None:
                values = values.astype("float32")  # As PyTorch takes Python's floats.
            values = _in_framework(values, dtype, torch, return_tensors)
        if is_whole:
            data[key] = values if is_array else values.tolist()
            continue
        flat, parts, start = values.reshape(-1), [], 0
        for shape in shapes:
            part = flat[start : (start := start + math.prod(shape))].reshape(shape)
            parts.append(part if is_array else part.tolist())
        data[key] = parts
    return data
