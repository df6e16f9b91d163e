"""OpenMMLab's pipelines, against mmcv and MMEngine."""

import json
import re

import numpy as np
import pytest
import torch
from mmcv.transforms import Compose
from mmengine import Config
from mmengine.model import ImgDataPreprocessor

import twincv as tc

STATISTICS = {"mean": [123.675, 116.28, 103.53], "std": [58.395, 57.12, 57.375]}
NORMALIZE = {"type": "Normalize", **STATISTICS, "to_rgb": True}
KEEP = {"type": "Resize", "scale": (333, 200), "keep_ratio": True}
SQUARE = {"type": "Resize", "scale": (160, 160), "keep_ratio": True}
STRETCH = {"type": "Resize", "scale": (121, 90)}
PREPROCESSOR = STATISTICS | {"bgr_to_rgb": True, "pad_size_divisor": 32}
PIPELINES = [
    ([KEEP], PREPROCESSOR),
    ([KEEP | {"interpolation": "area"}], {"pad_size_divisor": 16, "pad_value": 3}),
    ([KEEP, NORMALIZE, {"type": "Pad", "size_divisor": 32}], None),
    ([SQUARE, {"type": "Pad", "size": (160, 160), "pad_val": {"img": (1, 2, 3)}}], PREPROCESSOR),
    ([SQUARE, {"type": "Pad", "pad_to_square": True, "pad_val": 114}], None),
    ([STRETCH | {"backend": "pillow", "interpolation": "bicubic"}], PREPROCESSOR),
    ([STRETCH, {"type": "CenterCrop", "crop_size": (80, 65)}, NORMALIZE | {"to_rgb": False}], None),
]


def images():
    rng = np.random.default_rng(0)
    return [rng.integers(0, 256, (*size, 3), np.uint8) for size in rng.integers(40, 500, (30, 2))]


def stock(steps, preprocessor, image):
    planes = Compose(steps)({"img": image})["img"].transpose(2, 0, 1).copy()
    if preprocessor is None:
        return planes[None]
    return ImgDataPreprocessor(**preprocessor)({"inputs": [torch.from_numpy(planes)]})[
        "inputs"
    ].numpy()


@pytest.mark.promise("OpenMMLab")
@pytest.mark.parametrize(("steps", "preprocessor"), PIPELINES)
def test_a_test_pipeline(steps, preprocessor):
    whole = [{"type": "LoadImageFromFile"}, *steps, {"type": "mmdet.PackDetInputs"}]
    plan = tc.Preprocess.mmdeploy(whole, preprocessor)
    config = Config({"test_pipeline": whole, "model": {"data_preprocessor": preprocessor}})
    assert tc.Preprocess.mmdeploy(config) == plan
    for image in images():
        ours, theirs = plan(image)[0], stock(steps, preprocessor, image)
        assert (ours.dtype, ours.shape) == (theirs.dtype, theirs.shape)
        assert ours.tobytes() == theirs.tobytes()


def exported(folder, steps):
    task = {"type": "Task", "module": "Transform", "name": "Preprocess", "transforms": steps}
    (folder / "pipeline.json").write_text(
        json.dumps({"pipeline": {"tasks": [task, {"module": "Net"}]}})
    )
    return tc.Preprocess.mmdeploy(folder)


def test_a_pipeline_json_equals_the_config_that_it_was_exported_from(tmp_path):
    steps = [{"type": "Resize", "size": [333, 200], "keep_ratio": True}, NORMALIZE]
    steps += [{"type": "Pad", "size_divisor": 32}, {"type": "DefaultFormatBundle"}]
    assert exported(tmp_path, steps) == tc.Preprocess.mmdeploy([KEEP], PREPROCESSOR)
    crop = [{"type": "CenterCrop", "crop_size": 224}, NORMALIZE, {"type": "Pad", "size_divisor": 1}]
    for resize in {"type": "Resize", "size": [256, -1]}, {"type": "ResizeEdge", "scale": 256}:
        assert exported(tmp_path, [resize, *crop]).options["fit"] == tc.ShortSideCrop(
            256, (224, 224)
        )


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ([KEEP, {"type": "RandomFlip"}], 'test_pipeline[1].type is "RandomFlip"'),
        ([KEEP, STRETCH], "one resize"),
        ([{"type": "Resize", "scale_factor": 0.5}], "scale_factor"),
        ([KEEP, {"type": "CenterCrop", "crop_size": 100}], "a crop to follow"),
        ([STRETCH, {"type": "CenterCrop", "crop_size": 100}], "crop_size is 100"),
        ([KEEP, {"type": "Pad", "size_divisor": 8, "padding_mode": "edge"}], "padding_mode"),
        ([KEEP, {"type": "Pad", "size_divisor": 8}], "only one divisor"),
        ([SQUARE, {"type": "Pad", "size": (170, 170), "pad_val": 9}], "another value"),
        ([{"type": "LoadImageFromFile", "to_float32": True}], "to_float32"),
    ],
)
def test_what_cannot_be_reproduced_is_named(steps, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        tc.Preprocess.mmdeploy(steps, PREPROCESSOR | {"pad_size_divisor": 32})
