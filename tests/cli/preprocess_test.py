"""The command line, against cv2.imread and OpenCV's letterbox."""

import os
import resource
import signal
import struct
import subprocess
import zlib

import cv2
import numpy as np
import pytest
from PIL import Image

import twincv as tc
from opencv_chain import letterbox, to_nv12


@pytest.fixture
def preprocess(cli, tmp_path):
    def run(*arguments, preset="ultralytics"):
        out = tmp_path / "out.npy"
        result = cli("preprocess", *arguments, "--preset", preset, "--out", out)
        assert result.returncode == 0, result.stderr
        return np.load(out)

    return run


@pytest.fixture
def refused(cli, tmp_path):
    """Runs a command that must fail and change no file, and returns its message."""

    def run(*arguments, **options):
        out = tmp_path / "out.npy"
        out.write_bytes(b"earlier")
        before = sorted(tmp_path.iterdir())
        preview = tmp_path / "preview.png"
        usual = "--preset", "ultralytics", "--out", out, "--preview", preview
        result = cli("preprocess", *arguments, *usual, **options)
        assert result.returncode in (1, 2)
        assert out.read_bytes() == b"earlier"
        assert sorted(tmp_path.iterdir()) == before
        return result.stderr

    return run


@pytest.fixture(scope="module")
def photo(photos):
    return Image.open(photos[1]).convert("RGB").resize((151, 97))


@pytest.mark.parametrize("backend", ["auto", "reference", "CPU"])
def test_photos_equal_opencv(preprocess, photos, backend):
    expected = np.stack([letterbox(cv2.imread(str(path))) for path in photos])
    assert preprocess(*photos, "--backend", backend).tobytes() == expected.tobytes()


@pytest.mark.parametrize("version", ["v1", "v2"])
def test_torchvision_equals_pythons(preprocess, photos, version):
    preset = {"v1": "torchvision", "v2": "torchvision-v2"}[version]
    expected, _ = tc.Preprocess.torchvision(99, 80, version=version)(
        [Image.open(path) for path in photos]
    )
    assert np.array_equal(
        preprocess(*photos, "--resize", 99, "--size", 80, preset=preset), expected
    )


def test_presets_from_files_equal_pythons(preprocess, photos, tmp_path):
    images = [Image.open(path) for path in photos]
    (tmp_path / "config.json").write_text(
        '{"model_type": "detr", "pretrained_cfg": {"input_size": [3, 50, 50], "crop_pct": 0.9}}'
    )
    (tmp_path / "preprocessor_config.json").write_text(
        '{"size": {"shortest_edge": 60, "longest_edge": 80}}'
    )
    expected, _ = tc.Preprocess.timm(tmp_path)(images)
    assert np.array_equal(preprocess(*photos, "--config", tmp_path, preset="timm"), expected)
    for processor in ("pillow", "torchvision"):
        expected, _, mask = tc.Preprocess.huggingface(tmp_path, processor)(images, return_mask=True)
        flags = "--config", tmp_path, "--processor", processor, "--mask", tmp_path / "mask.npy"
        assert np.array_equal(preprocess(*photos, *flags, preset="huggingface"), expected)
        assert np.array_equal(np.load(tmp_path / "mask.npy"), mask) and not mask.all()


def test_raw_frames_take_a_matrix_and_a_range(preprocess, tmp_path):
    frame = np.random.default_rng(0).integers(0, 65536, (30, 32), np.uint16)
    frame.tofile(tmp_path / "frame")
    expected, _ = tc.Preprocess.ultralytics()(frame, "p010", matrix="bt2020", range="full")
    flags = "--raw", "p010:32x20", "--matrix", "bt2020", "--range", "full"
    assert np.array_equal(preprocess(tmp_path / "frame", *flags), expected)


@pytest.mark.parametrize(
    ("text", "cause"),
    [("{", "parse error"), ("[]", "object"), ('{"size": 9, "do_blur": 1}', "do_blur is 1")],
)
def test_a_bad_config_is_named(cli, photos, tmp_path, text, cause):
    (tmp_path / "a.json").write_text(text)
    result = cli(
        "preprocess",
        photos[0],
        "--preset",
        "huggingface",
        "--config",
        tmp_path / "a.json",
        "--out",
        tmp_path / "x.npy",
    )
    assert result.returncode == 1 and "a.json: " in result.stderr and cause in result.stderr


def test_nv12_photos_equal_opencv(preprocess, photos, tmp_path):
    for path in photos:
        frames = [to_nv12(cv2.imread(str(path))[::flip]) for flip in (1, -1)]
        np.stack(frames).tofile(tmp_path / "frames")
        raw = f"NV12:{frames[0].shape[1]}x{frames[0].shape[0] * 2 // 3}"
        expected = [letterbox(cv2.cvtColor(frame, cv2.COLOR_YUV2BGR_NV12)) for frame in frames]
        assert np.array_equal(preprocess(tmp_path / "frames", "--raw", raw), expected), path


@pytest.mark.parametrize(
    ("name", "mode", "options"),
    [
        ("grey.jpg", "L", {}),
        ("progressive.jpg", "RGB", {"progressive": True}),
        ("full_chroma.jpg", "RGB", {"subsampling": 0}),
        ("cmyk.jpg", "CMYK", {}),
        ("really_a_png.jpg", "RGB", {"format": "PNG"}),
        ("bilevel.png", "1", {}),
        ("grey.png", "L", {}),
        ("grey_alpha.png", "LA", {}),
        ("palette.png", "P", {}),
        ("transparent_palette.png", "P", {"transparency": 3}),
        ("alpha.png", "RGBA", {}),
    ],
)
def test_files_are_read_as_opencv_reads_them(preprocess, photo, tmp_path, name, mode, options):
    image = photo.convert(mode)
    if mode.endswith("A"):
        image.putalpha(photo.convert("L").rotate(180))
    image.save(tmp_path / name, **options)
    expected = letterbox(cv2.imread(str(tmp_path / name)), 160, 160)
    assert np.array_equal(preprocess(tmp_path / name, "--size", 160)[0], expected)


@pytest.mark.parametrize("channels", [1, 3, 4])
def test_sixteen_bits(preprocess, tmp_path, channels):
    path = str(tmp_path / "deep.png")
    cv2.imwrite(path, np.random.default_rng(0).integers(0, 65536, (33, 47, channels), np.uint16))
    expected = letterbox(cv2.imread(path), 47, 40)
    assert np.array_equal(preprocess(path, "--size", "47x40")[0], expected)


@pytest.mark.parametrize("extension", ["jpg", "png"])
def test_every_orientation(preprocess, photo, tmp_path, extension):
    paths = [tmp_path / f"{orientation}.{extension}" for orientation in range(10)]
    for orientation, path in enumerate(paths):
        exif = Image.Exif()
        exif[0x0112] = orientation
        photo.save(path, exif=exif)
    expected = [letterbox(cv2.imread(str(path)), 96, 96) for path in paths]
    assert len({each.tobytes() for each in expected}) == 8
    assert np.array_equal(preprocess(*paths, "--size", 96), expected)


def test_a_folder_is_read_in_order_with_progress(cli, photo, tmp_path):
    folder = tmp_path / "my photos"
    folder.mkdir()
    paths = [folder / name for name in ("a.PNG", "b.JPEG", "ü\x1b.jpg")]
    for turn, path in enumerate(paths):
        photo.rotate(turn * 20).save(path)
    for name in ("notes.txt", "._a.png"):
        (folder / name).write_text("no image")
    out, preview = tmp_path / "out.npy", tmp_path / "preview.png"
    result = cli(
        "preprocess", folder, "--preset", "Ultralytics", "--out", out, "--preview", preview
    )
    assert "[3/3]" in result.stderr and "\x1b" not in result.stderr
    expected = np.stack([letterbox(cv2.imread(str(path))) for path in paths])
    assert np.array_equal(np.load(out), expected)
    sheet = np.asarray(Image.open(preview))
    assert np.array_equal(sheet[640:, :640], np.rint(expected[2] * 255).transpose(1, 2, 0))


@pytest.mark.parametrize(
    ("name", "damage", "cause"),
    [
        ("a.jpg", lambda data: b"", "empty"),
        ("a.jpg", lambda data: b"<html>", "is SVG, HTML or XML; expected JPEG"),
        ("a.jpg", lambda data: data[: len(data) // 2], "bad JPEG"),
        ("a.png", lambda data: data[: len(data) // 2], "cut short"),
        ("a.png", lambda data: data[:-900] + bytes(50) + data[-850:], "bad PNG"),
    ],
)
def test_a_bad_file_is_named(refused, photo, photos, tmp_path, name, damage, cause):
    path = tmp_path / name
    photo.save(path)
    path.write_bytes(damage(path.read_bytes()))
    message = refused(photos[0], path).splitlines()[-1]
    assert str(path) in message and cause in message


@pytest.mark.parametrize("size", [(100_000, 100_000), (2**20 + 1, 1), (2**15, 2**15 + 1)])
def test_a_huge_claimed_size_is_refused_without_memory(refused, photo, tmp_path, size):
    path = tmp_path / "huge.png"
    photo.save(path)
    data = path.read_bytes()
    header = b"IHDR" + struct.pack(">II", *size) + data[24:29]
    path.write_bytes(data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:])

    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))

    assert "{}x{}".format(*size) in refused(path, "--backend", "cpu", preexec_fn=cap)


@pytest.mark.parametrize("room", [0, 1 << 20, 128 + 3 * 640 * 640 * 4 - 1])
def test_a_failed_write_leaves_nothing(refused, photos, room):
    """As on a full disk. With all but a byte, it is closing the file that fails."""

    def cap():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    assert "out.npy: File too large" in refused(photos[0], preexec_fn=cap)


@pytest.mark.parametrize("number", [signal.SIGHUP, signal.SIGINT, signal.SIGPIPE, signal.SIGTERM])
def test_a_signal_while_writing_leaves_nothing(programs, tmp_path, number):
    (tmp_path / "frames").write_bytes(bytes(100_000))
    (tmp_path / "out.npy").write_bytes(b"earlier")
    flags = "--raw gray:1x1 --preset ultralytics --size 4 --out out.npy --mask mask.npy"
    # Its progress fills the pipe, so it cannot finish first.
    with subprocess.Popen(
        [programs / "cli/twincv", "preprocess", "frames", *flags.split()],
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),  # noqa: PLW1509
    ) as command:
        assert command.stderr.readline().startswith(b"[1/100000]")
        assert len(list(tmp_path.iterdir())) == 4
        command.send_signal(number)
        assert command.wait() == -number
    assert sorted(path.name for path in tmp_path.iterdir()) == ["frames", "out.npy"]
    assert (tmp_path / "out.npy").read_bytes() == b"earlier"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["missing.png"], "missing.png: No such file"),
        (["--size", "0"], "--size"),
        (["--resize", "9"], "--resize does not apply"),
        (["--size", "12y"], "WIDTHxHEIGHT"),
        (["--threads", "-1"], "--threads"),
        (["--backend", "tpu"], "reference"),
        (["--raw", "nv12"], "FORMAT:WIDTHxHEIGHT"),
        (["--raw", "nv13:4x4"], "nv21"),
        (["--raw", "nv12:1920x1080"], "3110400"),
    ],
)
def test_bad_arguments(refused, photos, arguments, cause):
    assert cause in refused(photos[0], *arguments)


NO_GPU = {**os.environ, "CUDA_VISIBLE_DEVICES": ""}


def test_cuda_never_falls_back_silently(cli, refused, photos):
    assert "--backend cuda is not usable: " in refused(photos[0], "--backend", "cuda", env=NO_GPU)
    assert "cuda:      not usable: " in cli("info", env=NO_GPU).stdout


def test_gpu_tests_are_skipped_unless_required(programs):
    command = [programs / "tests/twincv_test", "--gtest_filter=KnownValuesTest.ChromaOrder/cuda"]
    skipped = subprocess.run(command, capture_output=True, text=True, env=NO_GPU)
    assert skipped.returncode == 0 and "[  SKIPPED ] 1 test" in skipped.stdout
    required = subprocess.run([*command, "--require-gpu"], capture_output=True, env=NO_GPU)
    assert required.returncode == 1


def test_the_example_prints_the_hash_of_opencvs_tensor(programs):
    frame = (np.arange(1366 * 768 * 3 // 2) ** 2 // 1009).astype(np.uint8).reshape(-1, 1366)
    value = 0xCBF29CE484222325
    for byte in letterbox(cv2.cvtColor(frame, cv2.COLOR_YUV2BGR_NV12)).tobytes():
        value = (value ^ byte) * 0x100000001B3 % 2**64
    assert f"{value:016x}" in subprocess.check_output(programs / "examples/letterbox", text=True)
