"""Seeded JPEG files of every sampling, size and quality."""

from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image

SAMPLINGS = {"420": 0x221111, "422": 0x211111, "440": 0x121111, "444": 0x111111, "411": 0x411111}


class Jpeg(NamedTuple):
    data: bytes
    sampling: str  # Or "gray".
    progressive: bool

    @property
    def suits_hardware(self):
        return not self.progressive and self.sampling != "411"


def picture(rng, width, height):
    """Smooth colours under more or less noise."""
    coarse = rng.integers(0, 256, (height // 16 + 2, width // 16 + 2, 3), np.uint8)
    smooth = cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)
    return cv2.add(smooth, rng.integers(0, rng.choice([4, 40, 256]), smooth.shape, np.uint8))


def turned(data, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    block = exif.tobytes()
    return data[:2] + b"\xff\xe1" + (len(block) + 2).to_bytes(2) + block + data[2:]


def seeded(seed):
    rng = np.random.default_rng(seed)
    longest = rng.choice([8, 60, 400, 900], p=[0.1, 0.3, 0.4, 0.2])
    width, height = rng.integers(1 + longest // 20, longest + 1, 2).tolist()
    sampling, progressive = str(rng.choice([*SAMPLINGS, "gray"])), bool(rng.random() < 0.2)
    settings = {
        cv2.IMWRITE_JPEG_QUALITY: rng.integers(1, 101),
        cv2.IMWRITE_JPEG_SAMPLING_FACTOR: SAMPLINGS.get(sampling, SAMPLINGS["444"]),
        cv2.IMWRITE_JPEG_PROGRESSIVE: progressive,
        cv2.IMWRITE_JPEG_OPTIMIZE: rng.integers(2),
        cv2.IMWRITE_JPEG_RST_INTERVAL: rng.choice([0, 0, 5]),
    }
    pixels = picture(rng, width, height)
    flags = [int(each) for pair in settings.items() for each in pair]
    data = cv2.imencode(".jpg", pixels[..., 0] if sampling == "gray" else pixels, flags)[
        1
    ].tobytes()
    if rng.random() < 0.4:
        data = turned(data, int(rng.integers(1, 9)))
    return Jpeg(data, sampling, progressive)
