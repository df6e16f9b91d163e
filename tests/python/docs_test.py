"""The Python in the README and the docs runs, and gives no warning."""

import re
import shlex
import subprocess
import warnings
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image

import twincv as tc
import video_clips
from twincv import _pillow
from yolo_heads import obb_head, segment_outputs, smooth_maps, yolov8_head

ROOT = Path(__file__).parents[2]
PAGES = [
    page
    for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md")))
    if "```python" in page.read_text()
]


def names_for(page, folder):
    """What snippets leave to the reader. The frames are portraits, on which Pillow 13 differs."""
    rng = np.random.default_rng(0)
    image = rng.integers(0, 256, (240, 90, 3), np.uint8)
    nv12 = tc.convert_color(image, "bgr", "nv12")
    map_y, map_x = np.indices((50, 60), np.float32)
    Image.fromarray(image).save(folder / "photo.jpg")
    if page.name == "video.md":
        video_clips.write_clips(folder)

    def model(make):
        return lambda tensor: np.stack([make(rng) for _ in tensor])

    head, prototypes = segment_outputs(rng, objects=4)
    return {
        "segment_model": lambda tensor: (
            np.stack([head] * len(tensor)),
            np.stack([prototypes] * len(tensor)),
        ),
        "pose_model": model(lambda rng: yolov8_head(rng, 1, 51)),
        "face_model": model(lambda rng: yolov8_head(rng, 1, 15)),
        "obb_model": model(obb_head),
        "int8_model": lambda tensor: (
            rng.integers(-128, 127, (len(tensor), 6, 99), np.int8),
            1 / 255,
            -128,
        ),
        "segmenter": model(lambda rng: smooth_maps(rng, 5, 160, 160)),
        "depth_model": lambda tensor: tensor[:, 0],
        "text_model": lambda tensor: tensor[:, :1],
        "page": image,
        "large_frames": [np.zeros((700, 1200, 3), np.uint8)] * 2,
        "path": folder / "photo.jpg",
        "clip": folder / "bt709-full.mp4",
        "tc": tc,
        "image": image,
        "photo": Image.fromarray(image),
        "source": image,
        "resized": cv2.resize(image, (50, 37)),
        "frame": nv12 if page.name == "python.md" else image,
        "nv12_frame": nv12,
        "frames": [nv12, nv12] if page.name == "python.md" else [image, image],
        "preprocess": tc.Preprocess.ultralytics(640),
        "second_stage": tc.Preprocess(tc.Stretch(32)),
        "model": lambda tensor: (np.stack([yolov8_head(rng) for _ in tensor]), {}),
        "matrix": np.eye(2, 3),
        "map_x": map_x,
        "map_y": map_y,
        "boxes": [[1, 2, 30, 40], [5, 5, 80, 200]],
        "indices": [0, 1],
    }


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_snippets(page, monkeypatch, tmp_path):
    monkeypatch.setattr(_pillow, "installed_version", lambda: 13)
    monkeypatch.chdir(tmp_path)
    names = names_for(page, tmp_path)
    snippets = re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL)
    with warnings.catch_warnings(record=True, action="always") as caught:
        for snippet in snippets:
            exec(snippet, names)  # noqa: S102
    assert snippets and not caught


def test_training_and_serving_agree(monkeypatch, tmp_path, photos, programs, cli):
    text = (ROOT / "docs/serving.md").read_text()
    monkeypatch.chdir(tmp_path)
    (tmp_path / "photo.jpg").symlink_to(photos[4])
    exec(re.search(r"```python\n(.*?)```", text, re.DOTALL)[1], {"tc": tc, "path": "photo.jpg"})  # noqa: S102
    subprocess.check_call([programs / "examples/serve_plan", "plan.json", "photo.jpg", "served"])
    assert (tmp_path / "served").read_bytes() == np.load("trained.npy").tobytes()
    commands = re.findall(r"^twincv (.*)", text, re.MULTILINE)
    assert [cli(*shlex.split(each, comments=True)).returncode for each in commands] == [0, 0]


def test_each_promise_has_a_row_and_a_parity_test():
    rows = re.findall(
        r"^\| ([^|`]+?) \|.*\d\.\d.*\|$", (ROOT / "docs/promises.md").read_text(), re.MULTILINE
    )
    tests = "".join(path.read_text() for path in ROOT.glob("tests/**/*_test.py"))
    assert set(rows) == set(re.findall(r'mark\.promise\("(.+?)"\)', tests))


def test_each_kernel_is_a_file_with_a_row_in_the_architecture():
    text = (ROOT / "docs/architecture.md").read_text()
    named = {}
    for path in (*ROOT.glob("cpu/*/**/*.*"), *ROOT.glob("cuda/*/**/*.*")):
        for name in re.findall(r'(?:\.name|Name\[\]) = "((?:cpu|cuda)/.+?)"', path.read_text()):
            named[name] = any((ROOT / name).with_suffix(end).exists() for end in (".cc", ".cu"))
    assert len(named) > 30 and all(named.values())
    assert set(named) == set(re.findall(r"^\| `((?:cpu|cuda)/[\w/]+\w)` \|", text, re.MULTILINE))


def test_no_generated_table_is_empty():
    for page in ROOT.glob("docs/*.md"):
        assert not re.findall(r"<!-- (.*) -->\n<!-- end -->", page.read_text()), page.name


def test_every_link_leads_to_a_file_and_a_heading():
    for page in (ROOT / "README.md", *ROOT.glob("docs/**/*.md")):
        for name, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", page.read_text()):
            target = page.parent / name if name else page
            assert target.exists(), (page.name, name)
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE) if anchor else []
            anchors = [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
            assert not anchor or anchor in anchors, (page.name, name, anchor)
