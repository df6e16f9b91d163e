"""The command among wildcards, redirections and odd names."""

import json
import os
import subprocess

import numpy as np
import pytest
from PIL import Image

import twincv as tc

PIXELS = np.random.default_rng(0).integers(0, 256, (90, 30, 4), np.uint8)
PHOTO = Image.fromarray(PIXELS[..., :3])
YOLO = "--preset ultralytics --size 32"


@pytest.fixture
def shell(programs, tmp_path):
    """Runs a line of bash in a folder that holds a.jpg, b.jpg, a.png and b.png."""
    for name in ("a.jpg", "b.jpg", "a.png", "b.png"):
        PHOTO.save(tmp_path / name)
    environment = os.environ | {"PATH": f"{programs / 'cli'}:{os.environ['PATH']}"}

    def run(line, status=0):
        result = subprocess.run(
            ["bash", "-c", line], cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert result.returncode == status, result.stderr
        return result.stderr

    return run


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (f"preprocess {YOLO} --out *.jpg", "a.jpg: is a picture"),
        (f"preprocess {YOLO} --out x.npy --mask *.png", "a.png: is a picture"),
        (f"preprocess a.png {YOLO} --out c.webp", "c.webp: is a picture"),
        (f"preprocess {YOLO} --out x.npy --preview *.png", "a.png: looks like an input"),
        (f"preprocess {YOLO} --out x.npy --preview *.jpg", "a.jpg: is a picture"),
        (f"preprocess {YOLO} --raw gray:3x3 --out *.yuv", "a.yuv: looks like an input"),
        ("preprocess a.png --preset timm --config . --out config.json", "is an input"),
        ("diff --heatmap *.npy", "a.npy: is a tensor"),
    ],
)
def test_an_output_never_replaces_the_users_files(shell, tmp_path, line, cause):
    PHOTO.save(tmp_path / "c.webp")
    (tmp_path / "config.json").write_text('{"input_size": [3, 8, 8]}')
    for name in "abc":
        np.save(tmp_path / name, PIXELS)
        PIXELS.tofile(tmp_path / f"{name}.yuv")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert cause in shell(f"twincv {line}", 2 if line.startswith("diff") else 1)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_command_can_replace_its_own_outputs(shell, tmp_path):
    line = f"twincv preprocess {YOLO} --out x.npy --preview p.png a.png"
    shell(f"{line} && {line} b.png")
    assert len(np.load(tmp_path / "x.npy")) == 2 and Image.open(tmp_path / "p.png").size == (64, 32)


@pytest.mark.parametrize("closed", ["2>&-", ">&- 2>&-", "<&- >&- 2>&-"])
def test_closed_streams_leave_the_tensor_whole(shell, tmp_path, closed):
    shell(f"twincv preprocess *.png {YOLO} --out x.npy {closed}")
    expected, _ = tc.Preprocess.ultralytics(32)([PHOTO, PHOTO])
    assert (tmp_path / "x.npy").read_bytes()[128:] == expected.tobytes()


@pytest.mark.parametrize(
    ("line", "status"),
    [
        ("info", 1),
        ("--version", 1),
        (f"preprocess a.png {YOLO} --out x.npy", 1),
        ("diff y.npy y.npy", 2),
    ],
)
def test_a_full_standard_output_is_a_failure(shell, tmp_path, line, status):
    np.save(tmp_path / "y.npy", PIXELS)
    assert "standard output" in shell(f"twincv {line} >/dev/full", status)


@pytest.mark.parametrize(
    "name", ["[2024]", "[a,b]", "[]", "[[x]]", "{}", "%%", "info", "-1", "'a'"]
)
def test_names_are_read_as_typed(cli, tmp_path, name):
    (tmp_path / name).mkdir()
    PHOTO.save(tmp_path / name / "a.png")
    result = cli("preprocess", name, *YOLO.split(), "--out", "[x,y]", cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    assert np.load(tmp_path / "[x,y]").shape == (1, 3, 32, 32)


def test_numbers_are_decimal_and_unknown_flags_are_refused(shell, tmp_path):
    shell("twincv preprocess a.png --preset torchvision --resize 030 --size 020 --out x.npy")
    expected, _ = tc.Preprocess.torchvision(30, 20, pillow=12)(PHOTO)
    assert np.array_equal(np.load(tmp_path / "x.npy"), expected)
    assert "--sise" in shell(f"twincv preprocess a.png {YOLO} --sise 9 --out x.npy", 2)
    assert "IMAGE" in shell(f"twincv preprocess {YOLO} --out x.npy", 2)
    shell(f"cp a.png ./-a.png && twincv preprocess {YOLO} --out x.npy -- -a.png")


def test_a_folders_other_files_are_counted(shell, tmp_path):
    for name in ("c.ppm", "d.ppm", "e.tga", "f.WEBP", "g.tif", "h.bmp", "i.gif"):
        PHOTO.save(tmp_path / name)
    (tmp_path / "more").mkdir()
    message = shell(f"twincv preprocess . {YOLO} --out more/x.npy")
    assert "skipped 4 (2 .ppm, 1 .tga, 1 subfolder), since only" in message and "[8/8]" in message


@pytest.mark.parametrize(
    ("flags", "make"),
    [
        (
            "ultralytics --size 64 --mode VAL --like cuda",
            lambda folder: tc.Preprocess.ultralytics(64, mode="val", like="cuda"),
        ),
        (
            "torchvision --resize 20 --size 16 --pillow 13",
            lambda folder: tc.Preprocess.torchvision(20, 16, pillow=13),
        ),
        (
            "timm --config . --test --pillow 13",
            lambda folder: tc.Preprocess.timm(folder, test=True, pillow=13),
        ),
        (
            "timm --config . --no-test",
            lambda folder: tc.Preprocess.timm(folder, test=False, pillow=12),
        ),
        ("huggingface --config .", tc.Preprocess.huggingface),
        (
            "huggingface --config . --drop-alpha --processor pillow --pillow 13",
            lambda folder: tc.Preprocess.huggingface(folder, "pillow", pillow=13, background=None),
        ),
    ],
)
def test_a_presets_flags_equal_pythons_arguments(shell, tmp_path, flags, make):
    Image.fromarray(PIXELS).save(tmp_path / "alpha.png")
    clip = {
        "image_processor_type": "CLIPImageProcessor",
        "size": {"shortest_edge": 20},
        "crop_size": 16,
    }
    for name, settings in (
        ("config", {"input_size": [3, 16, 16], "test_input_size": [3, 20, 20]}),
        ("processor_config", {"image_processor": clip, "patch_size": 14}),
        ("preprocessor_config", {"size": 9}),
    ):
        (tmp_path / f"{name}.json").write_text(json.dumps(settings))
    assert shell(f"twincv preprocess alpha.png --out x.npy --preset {flags}") == ""
    assert np.array_equal(np.load(tmp_path / "x.npy"), make(tmp_path)(Image.fromarray(PIXELS))[0])


def test_warnings_are_printed_once(shell, tmp_path):
    (tmp_path / "config.json").write_text('{"input_size": [3, 8, 8], "test_crop_pct": 1}')
    assert "--test or --no-test" in shell(
        "twincv preprocess a.png --preset timm --config . --out x.npy"
    )
    PIXELS.tofile(tmp_path / "frames")
    line = f"twincv preprocess frames {YOLO} --raw bgra:30x30 --matrix bt709 --out x.npy"
    assert shell(line).count("not YUV") == 1
    assert "--pillow applies only" in shell(f"{line} --pillow 13", 1)
