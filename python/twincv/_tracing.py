"""Notices that PyTorch is building a graph, in which calls become the operators of `twincv.ops`."""

import sys
from itertools import count
from typing import Any
from weakref import WeakValueDictionary

# A graph's guards can compare text, but cannot look into a plan. So each plan has a key.
PLANS: WeakValueDictionary[str, Any] = WeakValueDictionary()
_KEYS = map(str, count())
_STAND_INS = "FakeTensor", "FunctionalTensor"


def register(plan: Any) -> str:
    PLANS[key := next(_KEYS)] = plan
    return key


def is_traced(images: Any) -> bool:
    """Whether these are tensors under torch.compile or torch.export."""
    torch = sys.modules.get("torch")
    if torch is None:
        return False
    try:
        is_compiling = torch.compiler.is_dynamo_compiling()
        if not is_compiling and type(images) is torch.Tensor:
            return False
        first = images[0] if isinstance(images, (list, tuple)) and images else images
        if is_compiling or type(first).__name__ in _STAND_INS:
            return isinstance(first, torch.Tensor) and torch.Tag.cudagraph_unsafe is not None
    except AttributeError:  # The operators need PyTorch 2.8, which has both of those.
        pass
    return False


def calls() -> Any:
    """The module that turns calls into operators. Importing it registers those."""
    from twincv.ops import _calls

    return _calls
