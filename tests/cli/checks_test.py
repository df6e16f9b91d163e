"""twincv verify and twincv diff."""

import json
import resource

import cv2
import numpy as np
import pytest
from PIL import Image

from opencv_chain import to_nv12


def test_verify(cli):
    result = cli("verify", "--json", "--seed", "4294967295")
    report = json.loads(result.stdout)
    assert result.returncode == 0 and report["passed"] and not report["differences"]
    assert report["command"] == "twincv verify --seed 4294967295"
    assert {"cpu/resize/linear_u8", "cpu/detect/candidates_across_rows"} <= set(report["kernels"])
    assert all(row["hash"] == row["expected_hash"] for row in report["operations"])
    for flag in ("--seed=-1", "--seed=4294967296", "--seconds=-1", "--seconds=nan", "--seconds=x"):
        assert flag[2:6] in cli("verify", flag).stderr


@pytest.fixture
def diff(cli, tmp_path):
    def run(a, b, *arguments, status=1):
        np.save(tmp_path / "a.npy", a)
        np.save(tmp_path / "b.npy", b)
        result = cli("diff", tmp_path / "a.npy", tmp_path / "b.npy", *arguments)
        assert result.returncode == status, result.stderr
        return result.stdout + result.stderr

    return run


@pytest.fixture(scope="module")
def photo(photos):
    return cv2.imread(str(photos[1]))


@pytest.mark.parametrize("dtype", ["?", "u1", "i1", ">i2", "u4", "i8", "f2", ">f4", "f8"])
def test_the_same_values_in_any_form_are_equal(diff, dtype):
    values = (np.random.default_rng(0).normal(size=(5, 6, 3)) * 30).astype("i1").astype(dtype)
    if values.dtype.kind == "f":
        values[0, :2] = [np.nan, -np.inf, 2.0**-20], [0.3, -0.0, 65504]
    planes = values.transpose(2, 0, 1)
    for other in (values.astype("f8"), np.asfortranarray(values), planes, planes[None].copy()):
        assert "All 90 values are equal" in diff(values, other, status=0)


def test_how_many_by_how_much_and_where(diff, tmp_path):
    a = np.zeros((2, 3, 8, 10), np.float32)
    b = a.copy()
    b[1, 2, 3, 4], b[1, 0, 5, 9] = 30, -10
    text = diff(a, b, "--heatmap", tmp_path / "heat.png")
    assert "2 of 480 values differ (0.417%), by 20 on average and 30 at most" in text
    assert "image 1, channel 0 to 2, y 3 to 5, x 4 to 9" in text
    assert "image 1, channel 2, y 3, x 4: 0 and 30" in text and "No usual cause" in text
    heat = np.asarray(Image.open(tmp_path / "heat.png"))
    assert np.argwhere(heat.any(2)).tolist() == [[3, 4], [5, 9]]
    assert heat[3, 4].tolist() == [255, 255, 0] and heat[5, 9, 1] == 85
    assert "1 of 2 values differ" in diff([np.nan, 1], [np.nan, np.nan])


def test_causes(diff, photo):
    def normalised(image):
        return ((image / 255 - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]).astype("f4")

    even = photo[:300, :450]
    limited = cv2.cvtColor(to_nv12(even), cv2.COLOR_YUV2BGR_NV12)
    half = cv2.warpAffine(photo, np.float32([[1, 0, -0.5], [0, 1, -0.5]]), photo.shape[1::-1])
    floats = photo.astype("f4")
    for a, b, cause in (
        (photo, photo[..., ::-1], "red and blue are swapped (RGB and BGR)."),
        (
            photo,
            np.roll(photo, (1, -2), (0, 1)),
            "a shift: the second is moved by -2 in x and 1 in y",
        ),
        (photo, half, "a shift: the second is moved by -0.5 in x and -0.5 in y"),
        (floats / 255, floats, "another scale: the second is about 255 x the first + 0."),
        (limited, (even * (219 / 255) + 16).round(), "another YUV range"),
        (
            photo / 255,
            normalised(photo),
            "another normalisation: by channel, the second is about 4.36",
        ),
        (
            normalised(photo),
            normalised(photo[..., ::-1]),
            "red and blue are swapped (RGB and BGR), and",
        ),
        (floats / 255, floats * np.float32(1 / 255), "the rounding of floats"),
        (photo, photo ^ (photo[::-1] & 1), "another rounding"),
    ):
        assert f"Likely cause: {cause}" in diff(a, b)
    assert "No usual cause" in diff(photo, photo[::-1])


def test_bad_files_are_named(cli, diff, tmp_path):
    good = np.zeros((5, 6))
    assert "the shapes are (5, 6) and (6, 5)" in diff(good, good.T, status=2)
    assert "b.npy: has the shape (0,)" in diff(good, [], status=2)
    assert "b.npy: holds no plain numbers" in diff(good, ["text"], status=2)
    assert "would be overwritten" in diff(good, good, "--heatmap", tmp_path / "a.npy", status=2)

    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))

    whole = (tmp_path / "a.npy").read_bytes()
    np.savez(tmp_path / "archive.npz", good)
    for content, message in (
        (whole[:-1], "ends early"),
        (whole.replace(b"(5, 6), }" + b" " * 10, b"(100000, 100000), }"), "ends early"),
        (whole.replace(b"(5, 6), }" + b" " * 20, b"(99999999999, 99999999999), }"), "claims"),
        (whole.replace(b"(5, 6)", b"(5,-6)"), "has a damaged shape"),
        (b"some other file", "is not a .npy file"),
        ((tmp_path / "archive.npz").read_bytes(), "is an archive"),
    ):
        (tmp_path / "b.npy").write_bytes(content)
        result = cli("diff", tmp_path / "a.npy", tmp_path / "b.npy", preexec_fn=limit)
        assert result.returncode == 2 and f"b.npy: {message}" in result.stderr
    assert "No such file" in cli("diff", tmp_path / "a.npy", tmp_path / "none").stderr
