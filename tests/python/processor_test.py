"""The processors without transformers. tests/parity compares their bytes with its own."""

import pickle
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

import twincv as tc

QWEN = {"image_processor_type": "Qwen2VLImageProcessor"}
IMAGE = np.random.default_rng(0).integers(0, 256, (100, 150, 3), np.uint8)


def patches(processor, images, **options):
    return processor(images, return_tensors="np", **options)["pixel_values"]


def test_it_needs_neither_transformers_nor_torch():
    script = f"""
import sys
sys.modules["transformers"] = sys.modules["torch"] = None
import numpy, twincv
result = twincv.ImageProcessor({QWEN})(numpy.zeros((56, 84, 3), "u1"))
print(result.pixel_values.shape, result["image_grid_thw"].tolist())
"""
    output = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert output.stdout == "(24, 1176) [[1, 4, 6]]\n", output.stderr


def test_measure_agrees_with_a_call():
    processor = tc.ImageProcessor(QWEN)
    result = processor([IMAGE, IMAGE[:60]], return_tensors="np", max_pixels=9000)
    measured = processor.measure([(150, 100), (150, 60)], max_pixels=9000)
    assert measured["pixel_values"] == result["pixel_values"].shape
    assert np.array_equal(measured["image_grid_thw"], result["image_grid_thw"])
    assert processor.measure((1920, 1080))["image_grid_thw"].tolist() == [[1, 52, 94]]


def test_any_strides_and_backends():
    processor = tc.ImageProcessor(QWEN)
    expected = patches(processor, IMAGE)
    flipped = np.ascontiguousarray(IMAGE[::-1, ::-1, ::-1])[::-1, ::-1, ::-1]
    planes = np.ascontiguousarray(IMAGE.transpose(2, 0, 1))
    for image in flipped, planes, np.asfortranarray(IMAGE), Image.fromarray(IMAGE), IMAGE[None]:
        for backend in tc.backends():
            assert np.array_equal(patches(processor, image, backend=backend), expected)


def test_the_memory_of_a_result_is_reused_only_after_its_last_view():
    processor = tc.ImageProcessor(QWEN, min_pixels=200_000)
    row = patches(processor, IMAGE)[0]
    address, values = row.ctypes.data, row.copy()
    other = patches(processor, 255 - IMAGE)
    assert np.array_equal(row, values) and not np.array_equal(other[0], values)
    del row
    assert patches(processor, IMAGE).ctypes.data == address


def test_it_pickles_with_its_options():
    processor = tc.ImageProcessor(QWEN, pipeline="PIL", pillow=13, dtype="float16", patch_size=16)
    again = pickle.loads(pickle.dumps(processor))
    assert (type(again), again.pipeline, again.patch_size) == (tc.ImageProcessor, "pillow", 16)
    assert patches(again, IMAGE).dtype == np.float16
    assert np.array_equal(patches(again, IMAGE), patches(processor, IMAGE))


def test_a_setting_that_has_no_effect_warns():
    with pytest.warns(tc.InputWarning, match="do_sharpen"):
        tc.ImageProcessor(QWEN, do_sharpen=True)


@pytest.mark.parametrize(
    ("images", "options", "words"),
    [
        ([], {}, "no images"),
        ([IMAGE, [IMAGE]], {}, "both images and lists"),
        (IMAGE.astype(np.float64), {}, "float64"),
        ([IMAGE, IMAGE.astype(np.float32)], {}, "images.1."),
        (np.zeros((5, 2000, 3), np.uint8), {}, "200"),
        (IMAGE, {"do_sharpen": True}, "do_sharpen"),
        (IMAGE, {"segmentation_maps": [IMAGE]}, "segmentation_maps"),
        (IMAGE, {"return_tensors": "tf"}, "return_tensors"),
        (IMAGE, {"min_pixels": 10**10, "max_pixels": 10**11}, "max_bytes"),
        (Image.new("RGBA", (60, 60)), {"do_convert_rgb": False}, "RGBA"),
        ("missing.jpg", {}, "missing.jpg"),
        (None, {}, "NoneType"),
    ],
)
def test_refusals(images, options, words):
    with pytest.raises((ValueError, TypeError), match=words):
        tc.ImageProcessor(QWEN)(images, **options)
