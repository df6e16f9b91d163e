"""The commands that take --plan, twincv identify, and the example that serves a plan."""

import json
import subprocess

import cv2
import numpy as np
import pytest
from PIL import Image

import twincv as tc
from opencv_chain import to_nv12

MAKE = tc.Preprocess
PLANS = {
    "detector": MAKE.ultralytics(96),
    "classifier": MAKE.torchvision(64, 56, pillow=13, dtype="float16"),
    "grey": MAKE(tc.Stretch((40, 24)), channels="gray", dtype="uint8"),
    "channels last": MAKE(tc.ShortSide(40), channels="bgr", layout="nhwc", pad_to_multiple=16),
    "table": MAKE(tc.Stretch(32), table=np.sqrt(np.arange(256)), input_order="rgb"),
    "int8": MAKE(tc.Stretch(32), quantization=tc.Quantization(1, -128), dtype="int8"),
    "mean image": MAKE(tc.Letterbox(16), mean_image=np.arange(768.0).reshape(16, 16, 3)),
    "background": MAKE(tc.Stretch(32), background=(9, 99, 199), input_order="rgb"),
}


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch, photos):
    monkeypatch.chdir(tmp_path)
    PLANS["detector"].save("plan.json")
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.open(photos[1]).save("turned.jpg", exif=exif)
    clear = Image.open(photos[2])
    clear.putalpha(clear.convert("L"))
    clear.save("clear.png")


@pytest.mark.parametrize("name", PLANS)
def test_the_command_and_cpp_give_pythons_tensor(cli, programs, name):
    PLANS[name].save("plan.json")
    files = ["turned.jpg", "clear.png"]
    outputs = "--out", "x.npy", "--preview", "x.png", "--mask", "mask.npy"
    result = cli("preprocess", *files, "--plan", "plan.json", *outputs)
    assert result.returncode == 0 and "warning" not in result.stderr, result.stderr
    np.testing.assert_array_equal(np.load("x.npy"), PLANS[name](files)[0], strict=True)
    assert np.ptp(Image.open("x.png")) > 100 and np.load("mask.npy").any()
    for file in files:
        subprocess.check_call([programs / "examples/serve_plan", "plan.json", file, "x.bin"])
        assert np.fromfile("x.bin", np.uint8).tobytes() == PLANS[name](file)[0].tobytes()


def test_a_processors_file(cli):
    processor = tc.ImageProcessor({"model_type": "qwen2_vl"}, max_pixels=9000)
    processor.save("qwen.json")
    assert cli("process", "clear.png", "--plan", "qwen.json", "--out", "keys").returncode == 0
    for key, values in processor("clear.png", return_tensors="np").items():
        np.testing.assert_array_equal(np.load(f"keys/{key}.npy"), values, strict=True)
    assert cli("verify", "--plan", "qwen.json").returncode == 0
    for command, file in ("preprocess", "qwen.json"), ("process", "plan.json"):
        result = cli(command, "clear.png", "--plan", file, "--out", "other")
        assert result.returncode == 1 and f"{file}: holds a" in result.stderr


def test_verify(cli, tmp_path):
    report = json.loads(cli("verify", "--plan", "plan.json", "--json").stdout)
    stored = json.loads((tmp_path / "plan.json").read_text())["output_hash"]
    assert report["passed"] and [row["hash"] for row in report["operations"]] == [stored]


def test_mistakes(cli, tmp_path):
    def refused(*arguments, status=1):
        result = cli(*arguments)
        assert result.returncode == status and not (tmp_path / "x.npy").exists()
        return result.stderr

    run = "preprocess", "clear.png", "--out", "x.npy"
    assert "--preset or --plan" in refused(*run, status=2)
    assert "excludes" in refused(*run, "--plan", "plan.json", "--preset", "timm", status=2)
    assert "--size" in refused(*run, "--plan", "plan.json", "--size", 9, status=2)
    assert "none.json: No such file" in refused(*run, "--plan", "none.json")
    assert "plan.json" in refused(
        "preprocess", "clear.png", "--plan", "plan.json", "--out", "plan.json"
    )
    text = (tmp_path / "plan.json").read_text()
    (tmp_path / "plan.json").write_text(text.replace('"fill": 114', '"fill": 0'))
    for command, status in (run, 1), (["verify"], 1), (["identify", "clear.png", "clear.png"], 2):
        assert "plan.fill has been edited" in refused(
            *command, "--plan", "plan.json", status=status
        )


def test_identify(cli, photos):
    np.save("same.npy", PLANS["detector"](photos[1])[0])
    np.save("other.npy", MAKE.ultralytics(96, fill=0, interpolation="area")(photos[1])[0])
    np.save("bgr.npy", cv2.imread(str(photos[1])))
    result = cli("identify", photos[1], "other.npy")
    assert result.returncode == 0 and "area" in result.stdout and "96x64" in result.stdout
    for source in photos[1], "bgr.npy":
        for plan in ["--plan", "plan.json"], ["--preset", "ultralytics", "--size", 96]:
            assert cli("identify", source, "same.npy", *plan).returncode == 0
            result = cli("identify", source, "other.npy", *plan)
            found = tc.identify(source, "other.npy", plan="plan.json")
            assert (result.returncode, result.stdout.strip()) == (1, str(found))
            assert set(found.causes) == {"filter", "pad value"}
    assert cli("identify", photos[2], "other.npy").returncode == 1
    np.save("two.npy", np.zeros((2, 3, 9, 9)))
    result = cli("identify", photos[1], "two.npy")
    assert result.returncode == 2 and "two.npy: has the shape" in result.stderr


def test_identify_on_an_image_and_on_a_raw_frame(cli, photos):
    Image.open(photos[2]).resize((150, 90), Image.LANCZOS).save("small.png")
    assert "pillow_lanczos" in cli("identify", photos[2], "small.png").stdout
    (nv12 := to_nv12(cv2.imread(str(photos[2])))).tofile("frame.yuv")
    np.save("x.npy", PLANS["detector"](nv12, format="nv12", matrix="bt709")[0])
    arguments = "identify", "frame.yuv", "x.npy", "--plan", "plan.json", "--raw", "nv12:600x400"
    assert "YUV matrix" in cli(*arguments).stdout
    assert cli(*arguments, "--matrix", "bt709").returncode == 0


def test_diff_names_causes_given_the_source(cli, photos):
    np.save("a.npy", PLANS["detector"](photos[1])[0])
    np.save("b.npy", MAKE.ultralytics(96, fit=tc.Letterbox(96, "top_left"))(photos[1])[0])
    np.save("c.npy", MAKE.ultralytics(128)(photos[1])[0])
    assert cli("diff", photos[1], "a.npy", "--plan", "plan.json").returncode == 0
    for other, cause in ("b.npy", "anchor"), ("c.npy", "resized size"):
        for arguments in (
            ["a.npy", other, "--source", photos[1]],
            [photos[1], other, "--plan", "plan.json"],
        ):
            result = cli("diff", *arguments)
            assert result.returncode == 1 and cause in result.stdout, result.stdout
    assert cli("diff", photos[1], photos[1]).returncode == 0
