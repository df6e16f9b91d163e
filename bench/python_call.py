"""Times warm calls from Python on an 8x8 image, where all is overhead."""

import statistics
import timeit
from collections.abc import Callable

import numpy as np

import twincv as tc


def main() -> None:
    image = np.random.default_rng(0).integers(0, 256, (8, 8, 3), np.uint8)
    small = tc.resize(image, (4, 4))
    plan = tc.Preprocess.ultralytics(8)
    matrix, positions = tc.letterbox_matrix((8, 8), 4), np.ones((4, 4, 2), np.float32)
    calls: dict[str, Callable[[], object]] = {
        "resize": lambda: tc.resize(image, (4, 4)),
        "resize with out=": lambda: tc.resize(image, (4, 4), out=small),
        "warp_affine": lambda: tc.warp_affine(image, matrix, (4, 4)),
        "remap": lambda: tc.remap(image, positions),
        "Preprocess": lambda: plan(image),
    }
    print("\n## A call from Python\n\n| Call | Microseconds |\n| --- | ---: |")
    for name, call in calls.items():
        seconds = statistics.median(timeit.repeat(call, number=1000, repeat=41)) / 1000
        print(f"| `{name}` | {seconds * 1e6:.1f} |")


if __name__ == "__main__":
    main()
