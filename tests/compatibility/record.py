"""Records what a release promises: python record.py FOLDER, with that release importable."""

import hashlib
import inspect
import json
import pickle
import sys
from pathlib import Path

import numpy as np

import twincv as tc

IMAGE = (np.arange(61 * 44 * 3) ** 2 // 7).astype(np.uint8).reshape(61, 44, 3)


def digest(array):
    return hashlib.sha256(np.ascontiguousarray(array)).hexdigest()[:16]


def parameters(function):
    return [
        [each.name, each.kind.name, None if each.default is each.empty else repr(each.default)]
        for each in inspect.signature(function).parameters.values()
    ]


def public_api():
    """Each public name, with its parameters if it can be called."""
    names = {}
    for name in tc.__all__:
        value = getattr(tc, name)
        if isinstance(value, type) and issubclass(value, Exception):
            names[name] = None
            continue
        names[name] = parameters(value)
        bases = [each for each in getattr(value, "__mro__", ()) if "twincv" in each.__module__]
        for member in (member for base in bases for member in vars(base)):
            if not member.startswith("_") or member in ("__call__", "__getitem__", "__iter__"):
                each = getattr(value, member)
                names[f"{name}.{member}"] = parameters(each) if callable(each) else None
    return names


def plans():
    make = tc.Preprocess
    yield make()
    yield make(tc.Stretch((9, 7)), interpolation="area", channels="gray", dtype="uint8")
    yield make(tc.Letterbox((64, 32), "top_left", 8, False), fill=(1, 2, 3), layout="nhwc")
    yield make(tc.ShortSideCrop(20, (16, 24), "floor"), source=(1, 2, 40, 50), input_order="rgb")
    yield make(tc.ShortSide(20, 25), canvas=30, fill=-1, fill_mode="output", dtype="float16")
    yield make(
        tc.ExplicitFit((20, 30), (-1, 2, 9, 9), (1, 2, 3, 4)),
        normalization=tc.Normalization(mean=(1, 2, 3), factor=2, scale=0.5),
        background=(1, 2, 3),
    )
    yield make.ultralytics(64, stride=32)
    yield make.torchvision(30, 24)
    yield make.torchvision(30, 24, interpolation="bicubic", version="v2")
    yield make.timm({"input_size": [3, 20, 20], "crop_mode": "squash"})
    yield make.huggingface({"model_type": "clip", "size": 30, "crop_size": 24}, "pillow")
    yield make.huggingface({"model_type": "detr", "size": 30, "max_size": 35})


def main(folder):
    stored = [(plan, plan.options, plan(IMAGE)[1], digest(plan(IMAGE)[0])) for plan in plans()]
    (folder / "plans.pickle").write_bytes(pickle.dumps(stored))
    lines = [f"{json.dumps(name)}: {json.dumps(each)}" for name, each in public_api().items()]
    (folder / "signatures.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
    (folder / "hashes.json").write_text(json.dumps(tc.verify().hashes, indent=2) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
