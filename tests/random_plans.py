"""Seeded plans of one view, and the test that from_function recovers one."""

import random

import numpy as np

import twincv as tc

ROUNDINGS = "half_to_even", "half_up", "down", "up", "down_by_aspect", "down_by_division"
FILTERS = tc._core.interpolations()
NOISE = np.random.default_rng(0).integers(0, 256, (1000, 1000, 3), np.uint8)


def any_geometry(rng):
    def side(least=24, most=80):
        return rng.randint(least, most)

    size, padding = (side(), side()), tuple(rng.choice([0, side(1, 9)]) for _ in range(4))
    letterbox = tc.Letterbox(
        rng.choice([size, size[0], 64]),
        rng.choice(["center", "top_left"]),
        rng.choice([0, 0, 8, 32, side(2, 20)]),
        rng.random() < 0.7,
        rng.choice(ROUNDINGS),
        rng.random() < 0.2,
        rng.random() < 0.15,
    )
    short = side()
    rounding = rng.choice(["down_by_aspect", rng.choice(ROUNDINGS)])
    crop = side(short * 2 // 3, short + 8), side(short * 2 // 3, short + 8)
    window = side(-5, 15), side(-5, 15), *size
    fit = rng.choice(
        [
            tc.Stretch(size),
            letterbox,
            letterbox,
            tc.ShortSideCrop(
                short, crop, rng.choice(["half_to_even", "floor", "truncate"]), rounding
            ),
            tc.ShortSide(short, rng.choice([0, short + side(0, 90)]), rounding),
            tc.ExplicitFit(rng.choice([(side(50, 99), side(50, 99)), None]), window, padding),
            tc.ExplicitFit(rng.choice([size, size, None]), None, padding),
        ]
    )
    options = {"fit": fit, "pad_to_multiple": rng.choice([0, 0, 0, 8, 32])}
    if isinstance(fit, tc.Stretch | tc.Letterbox):
        if rng.random() < 0.15:
            options["canvas"] = side(130, 150), side(130, 150)
        if rng.random() < 0.15:
            options["source"] = side(0, 50), side(0, 50), side(40, 200), side(40, 200)
    return options


def any_values(rng, channels, interpolation):
    def numbers(least, most):
        return [round(rng.uniform(least, most), 3) for _ in range(rng.choice([1, channels]))]

    normalization = rng.choice(
        [
            tc.Normalization(),
            tc.Normalization(divisor=255),
            tc.Normalization(factor=1 / 255, mean=numbers(0.3, 0.6), std=numbers(0.2, 0.5)),
            tc.Normalization(divisor=255, mean=numbers(0.3, 0.6), std=numbers(0.2, 0.5)),
            tc.Normalization(mean=numbers(90, 140), std=numbers(50, 70)),
            tc.Normalization(mean=numbers(90, 140), scale=numbers(0.01, 0.03)),
        ]
    )
    floats = {
        "normalization": normalization,
        "dtype": rng.choice(["float32", "float32", "float16"]),
    }
    if interpolation.startswith("torch_float") and rng.random() < 0.6:
        return {
            "normalization": normalization,
            "resize_on": rng.choice(["floats", "scaled", "normalized"]),
        }
    gamma = (np.arange(256) / 255) ** rng.uniform(0.4, 2.2)
    quantization = tc.Quantization(round(rng.uniform(1, 2), 2), rng.randint(-128, -100))
    others = [{"dtype": "uint8"}, {"table": gamma}, {"quantization": quantization, "dtype": "int8"}]
    return rng.choice([floats] * 6 + others)


def any_plan(seed):
    rng = random.Random(seed)
    channels, interpolation = rng.choice(["rgb", "rgb", "bgr", "gray"]), rng.choice(FILTERS)
    count = 1 if channels == "gray" else 3
    fill = [rng.randrange(256) for _ in range(rng.choice([1, count]))]
    return tc.Preprocess(
        interpolation=interpolation,
        channels=channels,
        layout=rng.choice(["nchw", "nhwc"]),
        input_order=rng.choice(["rgb", "bgr"]),
        **rng.choice([{"fill": fill}] * 3 + [{"fill": rng.uniform(0, 3), "fill_mode": "output"}]),
        **any_geometry(rng),
        **any_values(rng, count, interpolation),
    )


def assert_recovered(seed):
    hidden = any_plan(seed)
    found = tc.Preprocess.from_function(lambda image: hidden(image)[0], "numpy")
    x, y, width, height = hidden.options["source"] or (0, 0, 5, 5)
    rng = random.Random(-seed)
    for _ in range(40):
        size = [rng.randint(least, rng.choice([300, 1000])) for least in (x + width, y + height)]
        image = NOISE[: size[1], : size[0]]
        if max(size) <= 16 * min(size):
            ours, theirs = found(image)[0], hidden(image)[0]
            assert ours.tobytes() == theirs.tobytes(), (size, hidden, found)
            assert ours.shape == theirs.shape
