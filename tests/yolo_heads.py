"""YOLOv8 heads that are built around known objects."""

import numpy as np


def yolov8_head(rng, classes=80, extras=0, objects=40, rows=2100):
    """Each object gets eight jittered rows with its class. No two scores are equal."""
    head = rng.uniform(0, 0.2, (4 + classes + extras, rows))
    head[:4] = rng.uniform(1, 640, (4, rows))
    head[4 + classes :] = rng.uniform(-20, 660, (extras, rows))
    chosen = rng.choice(rows, (objects, 8), replace=False)
    known = np.vstack([rng.uniform(0, 640, (2, objects)), rng.uniform(20, 200, (2, objects))])
    sizes = known[[2, 3, 2, 3], :, None]
    head[:4, chosen] = known[..., None] + rng.normal(0, 0.05, (4, *chosen.shape)) * sizes
    scores = rng.permutation(np.linspace(0.26, 0.99, 2 * chosen.size)).reshape(2, *chosen.shape)
    head[4 + rng.integers(0, classes, (objects, 1)), chosen] = scores[0]
    head[4 + rng.integers(0, classes, objects), chosen[:, 0]] = scores[1, :, 0]
    return head.astype(np.float32)


def smooth_maps(rng, *shape):
    """Random planes, (..., H, W), that change over a few pixels as a model's do."""
    maps = rng.standard_normal(shape, np.float32)
    for axis in -1, -2, -1, -2:
        maps = maps + np.roll(maps, 1, axis) + np.roll(maps, 2, axis)
    return maps / np.float32(19)


def segment_outputs(rng, classes=80, objects=20, rows=2100, side=160):
    """A head with 32 coefficients, and its prototypes."""
    head = yolov8_head(rng, classes, 32, objects, rows)
    head[-32:] = rng.normal(0, 0.5, (32, rows))
    return head, smooth_maps(rng, 32, side, side)


def obb_head(rng, classes=15, objects=40, rows=2100):
    """An object's rows have nearly one angle, which follows its class."""
    head = yolov8_head(rng, classes, 1, objects, rows)
    head[3] /= 3
    head[-1] = head[4:-1].argmax(0) / classes * np.pi - np.pi / 4 + rng.normal(0, 0.15, rows)
    return head
