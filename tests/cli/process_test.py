"""twincv process, and the C++ example that does the same."""

import json
import subprocess

import numpy as np
import pytest
from PIL import Image

import twincv as tc

QWEN = {"image_processor_type": "Qwen2VLImageProcessor"}
IMAGE = np.random.default_rng(0).integers(0, 256, (100, 150, 3), np.uint8)


@pytest.fixture
def model(tmp_path):
    (tmp_path / "config.json").write_text('{"model_type": "qwen2_5_vl"}')
    (tmp_path / "preprocessor_config.json").write_text(json.dumps(QWEN | {"max_pixels": 9000}))
    Image.fromarray(IMAGE).save(tmp_path / "photo.png")
    return tmp_path


@pytest.mark.parametrize("kind", [tc.ImageProcessor, tc.VideoProcessor])
def test_the_command(cli, model, kind):
    is_video = kind is tc.VideoProcessor
    flags = ["--video"] * is_video + ["--set", '{"patch_size": 16}', "--out", model / "out"]
    done = cli("process", "--config", model, *flags, model / "photo.png", model / "photo.png")
    assert done.returncode == 0, done.stderr
    expected = kind(model)([IMAGE, IMAGE], return_tensors="np", patch_size=16)
    assert {path.stem for path in (model / "out").iterdir()} == set(expected)
    for key, values in expected.items():
        written = np.load(model / f"out/{key}.npy")
        assert written.dtype == values.dtype and np.array_equal(written, values)


def test_the_command_refuses_by_name(cli, model):
    done = cli(
        "process",
        "--config",
        model,
        "--set",
        '{"blur": 1}',
        "--out",
        model / "out",
        model / "photo.png",
    )
    assert done.returncode == 1 and "blur" in done.stderr and not (model / "out").exists()


def test_the_cpp_example(programs, model):
    command = [
        programs / "examples/qwen_patches",
        model / "preprocessor_config.json",
        model / "photo.png",
    ]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stdout == (
        "pixel_values: float32, shape 32 1176\nimage_grid_thw: int64, shape 1 3, values 1 4 8\n"
    )
