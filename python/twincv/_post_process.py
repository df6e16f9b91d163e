"""The methods of transformers' image processors that post-process, where twincv has their work."""

from collections.abc import Callable
from typing import Any

import numpy as np

from twincv import _arrays, _heads
from twincv._detect import decode
from twincv._frameworks import NUMPY, framework_of
from twincv._options import Placement, Size
from twincv._segment import restore, segment

# Each function's first argument gets transformers' own method, for the options that are left to it.
Stock = Callable[[], Any]


def _sizes(target_sizes: Any, count: int) -> list[Size] | None:
    """From (height, width) to (width, height)."""
    if target_sizes is None:
        return None
    sides = np.asarray(_arrays.to_numpy("target_sizes", target_sizes))
    if sides.shape != (count, 2):
        raise ValueError(
            f"target_sizes has shape {sides.shape}; "
            f"expected (height, width) for each of {count} images"
        )
    return [(int(width), int(height)) for height, width in sides.tolist()]


def _cast(values: Any, dtype: str) -> Any:
    return (framework_of(values) or NUMPY).cast(values, dtype)


def _detect(
    outputs: Any, layout: str, threshold: float, target_sizes: Any, top_k: int | None
) -> list[dict[str, Any]]:
    sizes = _sizes(target_sizes, len(_heads.split(outputs)[0]))
    placements = None if sizes is None else [Placement(*[(0, 0, *size)] * 3) for size in sizes]
    results = []
    for boxes, scores, labels, queries, _ in decode(
        outputs, layout, placements, threshold, top_k=top_k
    ):
        order = queries.argsort() if layout == "detr" else slice(None)
        results.append(
            {
                "scores": scores[order],
                "labels": _cast(labels[order], "int64"),
                "boxes": boxes[order],
            }
        )
    return results


def _softmax(_: Stock, outputs: Any, threshold: float = 0.5, target_sizes: Any = None) -> Any:
    return _detect(outputs, "detr", threshold, target_sizes, None)


def _best_100(
    _: Stock, outputs: Any, threshold: float = 0.5, target_sizes: Any = None, top_k: int = 100
) -> Any:
    return _detect(outputs, "detr_sigmoid", threshold, target_sizes, top_k)


def _rf_detr(
    _: Stock,
    outputs: Any,
    threshold: float = 0.5,
    target_sizes: Any = None,
    top_k: int | None = None,
) -> Any:
    return _detect(outputs, "detr_sigmoid", threshold, target_sizes, top_k)


def _rt_detr(
    stock: Stock,
    outputs: Any,
    threshold: float = 0.5,
    target_sizes: Any = None,
    use_focal_loss: bool = True,
) -> Any:
    if not use_focal_loss:
        return stock()(outputs, threshold, target_sizes, use_focal_loss)
    return _detect(outputs, "detr_sigmoid", threshold, target_sizes, None)


def _labels(
    stock: Stock, outputs: Any, target_sizes: Any = None, return_segmentation_scores: bool = False
) -> Any:
    if return_segmentation_scores:
        return stock()(outputs, target_sizes, return_segmentation_scores)
    logits = _heads.field_of(outputs, "segmentation_logits", "logits")
    dtype = "uint8" if logits.shape[1] <= 256 else "int32"
    return [
        _cast(each, "int64")
        for each in segment(logits, sizes=_sizes(target_sizes, len(logits)), dtype=dtype)
    ]


def _depths(interpolation: str) -> Callable[..., Any]:
    def method(_: Stock, outputs: Any, target_sizes: Any = None) -> Any:
        depths = _heads.field_of(outputs, "predicted_depth")
        if (sizes := _sizes(target_sizes, len(depths))) is not None:
            dtype = _arrays.describe("predicted_depth", depths, False)[6]
            depths = [
                _cast(each, dtype) for each in restore(depths, None, interpolation, sizes=sizes)
            ]
        return [{"predicted_depth": each} for each in depths]

    return method


# By method, and by the class's name without "ImageProcessor".
METHODS: dict[str, dict[str, Callable[..., Any]]] = {
    "post_process_object_detection": {
        "ConditionalDetr": _best_100,
        "DeformableDetr": _best_100,
        "Detr": _softmax,
        "RTDetr": _rt_detr,
        "RfDetr": _rf_detr,
        "Yolos": _softmax,
    },
    "post_process_semantic_segmentation": dict.fromkeys(
        ["Beit", "CHMv2", "DPT", "MobileNetV2", "MobileViT", "Sapiens2", "Segformer", "Tipsv2Dpt"],
        _labels,
    ),
    "post_process_depth_estimation": {
        "DPT": _depths("cubic"),
        "GLPN": _depths("cubic"),
        "PromptDepthAnything": _depths("cubic"),
        "Tipsv2Dpt": _depths("linear"),
    },
}
