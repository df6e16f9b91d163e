"""Times small calls from Python on a GPU by the wall clock, beside kornia-rs if it is installed."""

import argparse
import importlib.util
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch

import twincv as tc
from antialiased import FRAME, noise, wall_clock
from gpu_chain import microseconds
from report import publish, table, time_text

Call = Callable[[], object]
PHOTO = 1600, 1200


def kornia_calls(image: Any) -> tuple[Call | None, Call | None]:
    if importlib.util.find_spec("kornia_rs") is None:
        return None, None
    import kornia_rs

    stream = kornia_rs.cuda.Stream.default()
    own = kornia_rs.image.Image.from_numpy(image.cpu().numpy()).to_cuda(stream)
    letterbox = kornia_rs.Preprocessor(mode="letterbox", format="rgb", stream=stream)
    return (
        partial(letterbox.run, own, *PHOTO, 640, 640),
        partial(kornia_rs.imgproc.resize, own, (384, 384), "bicubic", antialias=True),
    )


def head() -> Any:
    """A YOLOv8 head with 20 objects, each found ten times."""
    rng = np.random.default_rng(0)
    values = rng.uniform(0, 0.01, (1, 84, 8400)).astype(np.float32)
    rows = rng.permutation(8400)[:200]
    values[0, :4, rows] = rng.uniform(40, 600, (20, 4)).repeat(10, 0) + rng.normal(0, 2, (200, 4))
    values[0, 4 + np.arange(200) // 10, rows] = rng.uniform(0.3, 1, 200)
    return torch.from_numpy(values).cuda()


def cases() -> Iterator[tuple[str, Call, Call | None]]:
    plan, image = tc.Preprocess.ultralytics(), noise("rgb", *PHOTO)
    letterbox, bicubic = kornia_calls(image)
    yield "1600x1200 letterboxed", partial(plan, image), letterbox
    yield "The same with `out=`", partial(plan, image, out=plan(image)[0]), None
    resize = partial(tc.resize, image, (384, 384), "torch_bicubic")
    yield "1600x1200 to 384x384, `torch_bicubic`", resize, bicubic
    for count in 32, 256:
        frames = [noise("rgb", *FRAME) for _ in range(count)]
        yield f"A list of {count} of 1080p, letterboxed", partial(plan, frames), None
    detect = partial(tc.detect, head(), "yolov8")
    yield "`detect` on one head", detect, None
    yield "The same with `out=`", partial(detect, out=detect()), None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--docs", type=Path, help="the folder whose performance.md gets the table")
    rows = [
        [
            name,
            time_text(microseconds(ours)),
            *(time_text(wall_clock(call, 201)) if call else "" for call in (ours, peer)),
        ]
        for name, ours, peer in cases()
    ]
    header = ["Call", "On the GPU", "Wall clock", "kornia-rs 0.2"]
    text = f"{torch.cuda.get_device_name()}.\n\n{table(header, rows)}"
    publish(parser.parse_args().docs, "gpu calls", text)


if __name__ == "__main__":
    main()
