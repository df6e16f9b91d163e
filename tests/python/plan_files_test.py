"""Plans and processors as files, and their equality."""

import json
import os
import pickle
import re
import resource
import subprocess
import sys

import numpy as np
import pytest

import twincv as tc
from processor_classes import CLASSES, VIDEO_MODELS, settings_of

RNG = np.random.default_rng(0)
IMAGE = RNG.integers(0, 256, (90, 130, 3), np.uint8)
MAKE = tc.Preprocess
NVINFER = {"infer-dims": "3;48;64", "offsets": "1;2;3", "maintain-aspect-ratio": 1}
STEPS = [
    {"type": "Resize", "scale": (96, 64), "keep_ratio": True},
    {"type": "Normalize", "mean": [1, 2, 3], "std": [4, 5, 6]},
    {"type": "Pad", "size_divisor": 32},
]


def plans():
    yield MAKE()
    yield from (MAKE.ultralytics(mode=mode, stride=32) for mode in ("predict", "val"))
    yield MAKE.ultralytics(like="cuda", dtype="float16")
    yield from (MAKE.torchvision(pillow=version) for version in (12, 13))
    yield from (MAKE.torchvision(version="v2"), MAKE.torchvision(tensors=True))
    yield MAKE.timm({"input_size": [3, 240, 224], "crop_mode": "squash"}, pillow=12)
    for model in ("vit", "clip", "bit", "convnext", "detr"):
        for processor in ("torchvision", "pillow"):
            yield MAKE.huggingface({"model_type": model}, processor, pillow=12)
    yield from (MAKE.mmdeploy(STEPS), MAKE.deepstream(NVINFER))
    yield MAKE(tc.ExplicitFit((20, 30), (-1, 2, 9, 9), (1, 2, 3, 4)), source=(1, 2, 40, 50))
    yield MAKE(tc.Stretch(9), fill=-0.0, fill_mode="output", canvas=12, channels="gray")
    yield MAKE(tc.Stretch(9), table=RNG.normal(size=(3, 256)) * 1e-20, layout="nhwc")
    yield MAKE(tc.Stretch(9), quantization=tc.Quantization(1.1, -128), dtype="int8")
    yield MAKE(tc.Letterbox(32), mean_image=RNG.normal(size=(32, 32, 3)), background=(1, 2, 3))


def processors():
    yield from (tc.ImageProcessor(settings_of(*each), pillow=12) for each in CLASSES)
    yield from (tc.VideoProcessor({"model_type": name}) for name in VIDEO_MODELS)
    yield tc.ImageProcessor({"model_type": "qwen2_vl"}, max_pixels=9000, dtype="bfloat16")


@pytest.fixture
def path(tmp_path):
    MAKE.ultralytics(64).save(tmp_path / "plan.json")
    return tmp_path / "plan.json"


def test_each_survives_a_file_and_cpp_gives_its_hash(tmp_path, check_plans, request):
    expected = []
    backends = ["cpu", "cuda"][: 1 + ("cuda" in tc.backends())]
    assert len(backends) == 2 or not request.config.getoption("--require-gpu")
    for index, each in enumerate([*plans(), *processors()]):
        each.save(path := tmp_path / f"{index}.json")
        loaded = type(each).load(path)
        assert loaded == each == pickle.loads(pickle.dumps(loaded)) and hash(loaded) == hash(each)
        if isinstance(each, MAKE):
            assert loaded(IMAGE)[0].tobytes() == each(IMAGE)[0].tobytes()
        digits = json.loads(path.read_text())["output_hash"]
        expected += [f"{digits} {backend} {path.name}" for backend in backends]
    names = [line.split()[-1] for line in expected[:: len(backends)]]
    printed = subprocess.check_output([check_plans, *names], cwd=tmp_path, text=True)
    assert printed.splitlines() == expected and len(names) > 220


def test_equality_is_by_value():
    listed = list(plans())
    assert all((a == b) == (a is b) for a in listed[:9] for b in listed[:9])
    assert MAKE(tc.Stretch(8), fill=3) == MAKE(tc.Stretch((8, 8)), fill=[3, 3, 3])
    assert MAKE() != MAKE(input_order="rgb") and MAKE() != MAKE(background=(0, 0, 0))
    assert MAKE(background=[1, 2, 3]) == MAKE(background=(1, 2, 3)) != "a plan"
    qwen = {"model_type": "qwen2_vl"}
    assert tc.ImageProcessor(qwen) == tc.ImageProcessor(qwen) != tc.VideoProcessor(qwen)
    assert tc.ImageProcessor(qwen) != tc.ImageProcessor(qwen, patch_size=16)


def test_a_reformatted_file_loads(path):
    text, fields = path.read_text(), json.loads(path.read_text())
    fields["checksums"].reverse()
    for content in (
        "\ufeff" + text.replace("\n", "\r\n"),
        json.dumps(fields, sort_keys=True, separators=(",", ":")),
        json.dumps(fields, indent="\t"),
        text.replace("255", "2.55e2").replace("[64, 64]", "[64.0, 64]").replace("nchw", "NCHW"),
        text.replace('"fill": 114', '"fill": [114, 114, 114]'),
    ):
        path.write_bytes(content.encode())
        assert MAKE.load(path) == MAKE.ultralytics(64)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"fill": 114', '"fill": 0', "plan.fill has been edited"),
        ("[64, 64]", "[64, 32]", "plan.fit.size has been edited"),
        ('"divide": 255', '"multiply": 255', "plan.normalization.before.multiply has been edited"),
        ('"output_hash": "', '"output_hash": "0', "output_hash has been edited"),
        ('"fill": 114', '"fill": "grey"', 'plan.fill is "grey"; expected numbers'),
        ('"fill": 114', '"fill": 1e39', "plan.fill is"),
        ('"fill": 114', '"fill": 114, "fill": 0', "repeats a key at plan.fill"),
        ('"fill": 114,', "", "plan.fill is missing"),
        ('"fill": 114,', '"fill": 114', "not JSON in UTF-8 at plan.fill"),
        ('"fill": 114', '"fill": 114, "gamma": 2', "plan.gamma is no field"),
        ('"stride": 0', '"stride": 0.5', "plan.fit.stride is 0.5"),
        ('"stride": 0', '"stride": -1', "fit.stride is -1"),
        ("letterbox", "mosaic", "plan.fit.kind"),
        ('"linear"', '"quintic"', "plan.interpolation"),
        ('"input_order": "bgr"', '"input_order": "nv12"', "input_order is nv12"),
        ('"version": 1', '"version": 2, "more": 1', "version is 2; expected 1. A later release"),
        ('"format": "twincv plan",', "", "format is missing"),
    ],
)
def test_an_edit_names_its_field(path, old, new, message):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new))
    with pytest.raises(ValueError, match=f"plan.json: .*{re.escape(message)}"):
        MAKE.load(path)


def test_an_edit_can_be_accepted(path):
    fields = json.loads(path.read_text())
    fields["plan"]["fill"] = 0
    del fields["checksums"], fields["output_hash"]
    path.write_text(json.dumps(fields))
    assert MAKE.load(path) == MAKE.ultralytics(64, fill=0) and tc.verify(plan=path)


def test_a_cut_file_names_where_it_ends(path):
    text = path.read_bytes().rstrip()
    for length in range(len(text)):
        path.write_bytes(text[:length])
        with pytest.raises(ValueError, match="cut short"):
            MAKE.load(path)
    path.write_bytes(text[: text.index(b"[64") + 4])
    with pytest.raises(ValueError, match=r"cut short at plan\.fit\.size"):
        MAKE.load(path)


def test_a_processors_settings_are_guarded_too(path):
    with pytest.raises(ValueError, match="which Preprocess loads"):
        tc.ImageProcessor.load(path)
    tc.ImageProcessor({"model_type": "qwen2_vl"}, patch_size=16).save(path)
    for other in MAKE, tc.VideoProcessor:
        with pytest.raises(ValueError, match="ImageProcessor"):
            other.load(path)
    text = path.read_text()
    for new, verb in ('"patch_size": 8,', "edited"), ("", "removed"):
        path.write_text(text.replace('"patch_size": 16,', new))
        with pytest.raises(ValueError, match=f"settings.patch_size has been {verb}"):
            tc.ImageProcessor.load(path)


def test_verify_checks_the_hash(path):
    report = tc.verify(plan=path)
    assert report and report.hashes == {"plan": json.loads(path.read_text())["output_hash"]}
    MAKE(tc.Stretch(1 << 14)).save(path)
    with pytest.raises(ValueError, match="no probe image suits"):
        tc.verify(plan=path)


def test_a_failed_save_leaves_the_old_file(path):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    code = f"import twincv as tc; tc.Preprocess().save({str(path)!r})"
    command = [sys.executable, "-B", "-c", code]
    assert b"OSError" in subprocess.run(command, preexec_fn=limit, capture_output=True).stderr
    assert MAKE.load(path) == MAKE.ultralytics(64) and os.listdir(path.parent) == [path.name]
    for bad in path.parent, path.parent / "none\udcff/plan.json":
        with pytest.raises(OSError, match=path.parent.name):
            MAKE().save(bad)


def test_saving_keeps_a_link_and_permissions(path):
    path.chmod(0o640)
    (link := path.with_name("link.json")).symlink_to(path.name)
    MAKE().save(link)
    assert link.is_symlink() and MAKE.load(path) == MAKE() and path.stat().st_mode & 0o777 == 0o640
