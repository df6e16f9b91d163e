"""What was written against a release, or stored by one, still works. Each release has a folder."""

import json
import pickle
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import twincv as tc
from record import IMAGE, digest, public_api

POSITIONAL = "POSITIONAL_ONLY", "POSITIONAL_OR_KEYWORD"


@pytest.fixture(params=sorted(Path(__file__).parent.glob("v*")), ids=lambda folder: folder.name)
def release(request):
    return request.param


def test_pickled_plans_and_placements(release):
    stored = pickle.loads((release / "plans.pickle").read_bytes())
    assert len(stored) >= 12
    for plan, options, placements, expected in stored:
        assert {name: plan.options[name] for name in options} == options
        for each in (plan, tc.Preprocess(**options), pickle.loads(pickle.dumps(plan))):
            tensor, placed = each(IMAGE)
            assert digest(tensor) == expected and placed == placements, plan
        assert placements[0].to_source([3, 4]).tolist() == placed[0].to_source([3, 4]).tolist()


def test_plan_files(check_plans, tmp_path):
    """Each loads, gives the hash that it was saved with, and loses no field."""
    paths = sorted(Path(__file__).parent.glob("plan_files_*/*.json"))
    assert len(paths) >= 12
    subprocess.check_call([check_plans, *paths])
    for path in paths:
        fields = json.loads(path.read_text())
        kinds = {None: tc.Preprocess, False: tc.ImageProcessor, True: tc.VideoProcessor}
        kinds[fields.get("processor", {}).get("video")].load(path).save(
            copy := tmp_path / "copy.json"
        )
        again = json.loads(copy.read_text())
        assert set(fields["checksums"]) <= set(again["checksums"]), path


def test_python_signatures(release):
    """Parameters keep their names, places and defaults. New ones have defaults."""
    today = public_api()
    for name, released in json.loads((release / "signatures.json").read_text()).items():
        assert name in today
        current = {each[0]: each for each in today[name] or []}
        for place, (parameter, kind, default) in enumerate(released or []):
            if kind == "VAR_KEYWORD":  # The next test has what these took.
                continue
            assert parameter in current, (name, parameter)
            assert kind not in POSITIONAL or today[name][place][:2] == [parameter, kind], name
            # A dataclass's text grows with its fields.
            assert default is None or current[parameter][2].startswith(default.rstrip(")")), name
        required = {each[0] for each in released or [] if each[2] is None}
        for parameter, kind, default in current.values():
            assert default or parameter in required or kind.startswith("VAR"), (name, parameter)


def test_keywords_that_signatures_do_not_show():
    plan = tc.Preprocess.ultralytics(8)
    for preset in (tc.Preprocess.ultralytics, tc.Preprocess.torchvision):
        changes = {name: value for name, value in plan.options.items() if name != "interpolation"}
        assert preset(**changes).options["fill"] == (114,)
    usual = {"format": "bgr", "matrix": "bt601", "range": "limited", "stream": None}
    usual |= {"out": np.empty((1, 3, 8, 8), np.float32), "backend": "cpu"}
    corner = IMAGE[:8, :8]
    expected = plan(corner)[0]
    grid = np.float32(np.indices((8, 8))[::-1]).transpose(1, 2, 0)
    for call in (
        lambda: plan(corner, **usual)[0],
        lambda: plan.warp_affine(IMAGE, np.eye(2, 3), border="wrap", **usual),
        lambda: plan.warp_perspective(IMAGE, np.eye(3), border="wrap", **usual),
        lambda: plan.remap(IMAGE, grid, border="wrap", **usual),
        lambda: plan.crop(IMAGE, [[0, 0, 8, 8]], counts=[1], size=8, **usual),
        lambda: plan.crop_affine(IMAGE, [np.eye(2, 3)], counts=[1], size=8, **usual),
    ):
        usual["out"][...] = 0
        assert np.array_equal(call(), expected)


def test_the_hashes_of_verify(release, verified):
    released = json.loads((release / "hashes.json").read_text())
    assert list(verified.hashes.items())[: len(released)] == list(released.items())


def test_a_cpp_program(release, programs):
    printed = subprocess.check_output(programs / "tests/compatibility" / release.name, text=True)
    assert printed == (release / "program.txt").read_text()


def test_commands(release, cli, tmp_path):
    """Each line has a command's arguments, and then the digest of the tensor that it wrote."""
    for folder in ("photos", "model"):
        (tmp_path / folder).mkdir()
    Image.fromarray(IMAGE).save(tmp_path / "frame.png")
    Image.fromarray(IMAGE).save(tmp_path / "photos/a.png")
    IMAGE.tofile(tmp_path / "frame.raw")
    model = {"model_type": "resnet", "input_size": [3, 20, 20], "test_input_size": [3, 24, 24]}
    (tmp_path / "model/config.json").write_text(json.dumps(model))
    (tmp_path / "model/preprocessor_config.json").write_text('{"size": 24}')
    for line in (release / "commands.txt").read_text().splitlines():
        *arguments, expected = line.split()
        result = cli(*arguments, cwd=tmp_path)
        assert result.returncode == 0, result.stderr
        assert digest(np.load(tmp_path / "x.npy")) == expected, line
    for line in ("info", "--version", "diff x.npy x.npy --heatmap h.png"):
        assert cli(*line.split(), cwd=tmp_path).returncode == 0, line
    assert cli("verify", "--json", "--seed", 2, "--seconds", 1, "--help").returncode == 0
