"""Writes the inputs that the fuzzers start from, in a folder for each under the one given."""

import io
import json
import sys
from pathlib import Path

import numpy as np
from PIL import Image

RANDOM = np.random.default_rng(0)
PIXELS = RANDOM.integers(0, 256, (9, 11, 3), np.uint8)


def api():
    return [RANDOM.bytes(400) for _ in range(300)]


def npy():
    floats = PIXELS / np.float32(255)
    for pair in (
        [PIXELS],
        [PIXELS > 9, np.asfortranarray(PIXELS).astype(">i2")],
        [PIXELS, PIXELS[..., ::-1]],
        [floats.astype("f2"), np.roll(floats, 1, 1)],
        [floats.transpose(2, 0, 1)[None], PIXELS],
        [np.arange(3.0), np.arange(3)],
    ):
        file = io.BytesIO()
        for array in pair:
            np.save(file, array)
        yield file.getvalue()


def picture():
    exif = Image.Exif()
    exif[0x0112] = 6
    yield exif.tobytes()[6:]
    kinds = {"jpeg": "RGB L CMYK", "png": "RGB RGBA L LA P 1 I;16", "webp": "RGB RGBA"}
    kinds |= {"tiff": "RGB RGBA L LA P 1 CMYK I;16", "bmp": "RGB RGBA L P 1", "gif": "P L RGBA"}
    for kind, modes in kinds.items():
        for index, mode in enumerate(modes.split()):
            file = io.BytesIO()
            image = Image.fromarray(PIXELS).convert("L" if mode == "I;16" else mode).convert(mode)
            image.save(file, kind, exif=exif, progressive=index > 0)
            yield file.getvalue()


def plan_file():
    for path in sorted(Path(__file__).parents[1].glob("compatibility/plan_files_1/*.json")):
        yield path.read_bytes()
        # Without these two, a changed field gets past the checksums.
        fields = json.loads(path.read_bytes())
        del fields["checksums"], fields["output_hash"]
        yield json.dumps(fields).encode()
    steps = [
        {"type": "Resize", "scale": [32, 32], "keep_ratio": True},
        {"type": "Pad", "pad_to_square": True, "pad_val": {"img": 114}},
        {"type": "Normalize", "mean": [1, 2, 3], "std": [4, 5, 6], "to_rgb": True},
    ]
    crop = [{"type": "ResizeEdge", "scale": 30}, {"type": "CenterCrop", "crop_size": 24}]
    for config in (
        steps,
        {"pipeline": {"tasks": [{"module": "Transform", "transforms": steps}]}},
        {"test_pipeline": crop, "data_preprocessor": {"pad_size_divisor": 32, "pad_value": 1}},
    ):
        yield json.dumps(config).encode()


def settings():
    yield from (b"640x384", b"nv12:1920x1080")
    timm = {"input_size": [3, 224, 224], "crop_pct": 0.95, "crop_mode": "center"}
    timm |= {"interpolation": "bicubic", "mean": [0.5, 0.4, 0.3], "std": [0.2, 0.2, 0.2]}
    shared = {"do_resize": True, "resample": 3, "image_mean": 0.5, "rescale_factor": 0.004}
    processors = {
        "ViT": {"size": {"height": 224, "width": 200}, "do_normalize": False},
        "CLIP": {"size": 224, "crop_size": {"height": 9, "width": 9}, "do_center_crop": True},
        "ConvNext": {"size": {"shortest_edge": 224}, "crop_pct": 0.875},
        "Detr": {"size": 800, "max_size": 1333, "do_pad": True, "pad_size": None},
    }
    configs = [timm, {"pretrained_cfg": timm}] + [
        {"image_processor_type": f"{name}ImageProcessor"} | shared | own
        for name, own in processors.items()
    ]
    yield from (json.dumps(config).encode() for config in configs)


def c_api():
    yield from api()


for inputs in (api, c_api, npy, picture, plan_file, settings):
    folder = Path(sys.argv[1], inputs.__name__)
    folder.mkdir(parents=True, exist_ok=True)
    for index, data in enumerate(inputs()):
        (folder / f"seed-{index}").write_bytes(data)
