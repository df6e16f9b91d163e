"""Every image processor of transformers, against twincv's. It also keeps the table in the docs."""

import os
import random
import re
from functools import cache, partial
from pathlib import Path

import numpy as np
import pytest
import torch
import transformers
from pillow_test import VERSION
from stock_processors import class_names, difference, picture, variations

import twincv as tc

pytestmark = pytest.mark.promise("transformers processors")

NAMES = class_names("Image")
PAGE = Path(__file__).parents[2] / "docs/processors.md"
REQUIRED = [
    "Qwen2VL",
    "Glm4v",
    "Gemma3",
    "Gemma4",
    "Siglip",
    "Siglip2",
    "GotOcr2",
    "Llava",
    "LlavaNext",
    "LlavaOnevision",
    "Pixtral",
    "SmolVLM",
    "Llama4",
    "Kimi_K25",
    "MiniCPMV4_6",
    "DINOv3ViT",
    "Sam",
    "Sam2",
    "Sam3",
    "DPT",
    "Segformer",
    "RTDetr",
    "RfDetr",
    "Mask2Former",
    "Blip",
]
# What twincv may refuse although transformers takes it, at the default settings.
LIMITS = "reducing_gap|resizes floats to one|takes its rows for channels|would become 0x0"
# These enlarge a narrow image to gigabytes before they shrink or crop it.
GROW = "Donut|Nougat|PPFormulaNet|TextNet|Chameleon"


@pytest.fixture(scope="module", autouse=True)
def two_threads():
    """On one, PyTorch sums some float resizes in another order."""
    threads = torch.get_num_threads()
    torch.set_num_threads(max(threads, 2))
    yield
    torch.set_num_threads(threads)


def create(name, **settings):
    return tc.ImageProcessor({"image_processor_type": name} | settings, pillow=VERSION)


@cache
def support(name):
    """The settings without which twincv refuses the class, or else why it does."""
    try:
        create(name)
    except ValueError as error:
        if setting := re.match(r"(\w+) is true", str(error)):
            return {setting[1]: False}
        return str(error).partition(": ")[2] or str(error)
    return {}


def outcome(call, errors):
    try:
        return call()
    except errors as error:
        return error


def compare(ours, stock, images, **settings):
    """The result or the error of each. Two results must be equal."""
    theirs = outcome(partial(stock, images, **settings), Exception)
    own = outcome(partial(ours, images, **settings), ValueError)
    if not isinstance(own, Exception) and not isinstance(theirs, Exception):
        assert difference(own, theirs) is None, (images, settings)
    return own, theirs


def make_and_call(make, images):
    return make()(images, return_tensors="pt")


def any_size(rng, most, least):
    return rng.randrange(least, most), rng.randrange(least, most)


@pytest.mark.parametrize("name", NAMES)
def test_default_settings(name, thorough):
    if isinstance(needed := support(name), str):
        assert "expected" not in needed, "a new class needs a row, or a reason"
        return
    stock = getattr(transformers, name)(**needed)
    ours = tc.ImageProcessor(stock, pillow=VERSION)
    rng = random.Random(name)
    up_to = partial(any_size, rng)
    narrow = [(3, rng.randrange(50, 900)), (rng.randrange(300, 900), rng.randrange(2, 20))]
    batches = [[(1, 1)], [up_to(9, 2)], [up_to(900, 300)]]
    is_whole = thorough or name.partition("ImageProcessor")[0] in REQUIRED
    photo = (4032, 3024) if is_whole else (504, 378)
    batches += [[rng.choice([photo, photo[::-1]])]]
    batches += [[rng.choice(narrow)]] * (not re.match(GROW, name))
    batches += [
        [up_to(500, 200), up_to(500, 200)],
        [[up_to(400, 200)], [up_to(400, 200), up_to(400, 200)]],
    ]
    equal = 0
    for batch in batches:
        images = [
            [picture(i, *size) for size in each] if isinstance(each, list) else picture(i, *each)
            for i, each in enumerate(batch)
        ]
        own, theirs = compare(ours, stock, images, return_tensors="pt")
        if isinstance(theirs, Exception):
            assert isinstance(own, Exception), (batch, theirs)
        elif isinstance(own, Exception):
            assert re.search(LIMITS, str(own)), (batch, own)
        else:
            equal += 1
    assert equal >= 2
    compare(ours, stock, [picture(0, *up_to(300, 200)), picture(1, *up_to(300, 200))])


@pytest.mark.parametrize("name", [name for name in NAMES if not isinstance(support(name), str)])
def test_varied_settings(name):
    """In the file and in the call. twincv may refuse a setting, but never gives other bytes."""
    needed, kind = support(name), getattr(transformers, name)
    stock, ours = kind(**needed), create(name, **needed)
    rng = random.Random(name)
    up_to = partial(any_size, rng)
    equal = 0
    for settings in variations(stock, name):
        if any(map(settings.get, needed)):
            continue
        images = [picture(i, *up_to(400, 60)) for i in range(rng.choice([1, 1, 2]))]
        if rng.random() < 0.5:
            calls = [partial(each, return_tensors="pt", **settings) for each in (ours, stock)]
        else:
            makers = (partial(each, **needed | settings) for each in (partial(create, name), kind))
            calls = [partial(make_and_call, each) for each in makers]
        # transformers takes a minute over some of what twincv refuses.
        if isinstance(own := outcome(partial(calls[0], images), ValueError), Exception):
            continue
        if not isinstance(theirs := outcome(partial(calls[1], images), Exception), Exception):
            assert difference(own, theirs) is None, (images, settings)
            equal += 1
    assert equal >= 3


@pytest.mark.parametrize("name", ["Qwen2VL", "Siglip2", "Detr", "DINOv3ViT", "LlavaNext"])
def test_floats_and_narrow_types(name):
    stock = getattr(transformers, f"{name}ImageProcessor")()
    image = picture(0, 301, 203)
    floats = torch.from_numpy(np.array(image)).permute(2, 0, 1) / 255
    ours = tc.ImageProcessor(stock)
    options = {"return_tensors": "pt", "do_rescale": False}
    assert difference(ours(floats, **options), stock(floats, **options)) is None
    for dtype in torch.float16, torch.bfloat16:
        narrow = tc.ImageProcessor(stock, dtype=dtype)(image, return_tensors="pt")
        assert difference(narrow, stock(image, return_tensors="pt").to(dtype)) is None


def test_the_table_in_the_docs():
    """TWINCV_WRITE_DOCS=1 rewrites it."""
    groups = {}
    for name in NAMES:
        if name.endswith("Pil"):
            continue
        needed = support(name)
        if isinstance(needed, str):
            row = f"Refused: {needed}"
        else:
            both = name + "Pil" in NAMES
            row = "Equal on " + (
                "both pipelines"
                if both
                else create(name, **needed).pipeline.replace("pillow", "Pillow")
            )
            row += "".join(f", with `{key}=False`" for key in needed)
        groups.setdefault(row, []).append(name.removesuffix("ImageProcessor"))
    equal = [
        name
        for row in groups
        if row.startswith("Equal") and "with" not in row
        for name in groups[row]
    ]
    assert len(equal) >= 110 and set(REQUIRED) <= set(equal)
    text = (
        f"{len(equal)} of {sum(map(len, groups.values()))} are equal at their default settings.\n\n"
    )
    text += "| Result | Processors |\n| --- | --- |\n"
    text += "".join(f"| {row} | {', '.join(groups[row])} |\n" for row in sorted(groups))
    page = re.sub(
        "(?s)(<!-- table -->\n).*?(<!-- end -->)",
        lambda found: found[1] + text + found[2],
        PAGE.read_text(),
    )
    if os.environ.get("TWINCV_WRITE_DOCS"):
        PAGE.write_text(page)
    assert PAGE.read_text() == page
