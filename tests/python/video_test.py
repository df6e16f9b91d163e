"""FFmpeg's conversion of YUV, and PyAV's frames."""

import av
import numpy as np
import pytest

import twincv as tc
import video_clips

pytestmark = pytest.mark.promise("FFmpeg colour")

MATRICES = {"bt601": 5, "bt709": 1, "bt2020": 9}
PLAN = tc.Preprocess.ultralytics(64)


def noise(format, width, height, matrix="bt709", range="limited", seed=0):
    """4:4:4 keeps to colours near those that RGB has: far beyond them, swscale's sums overflow."""
    frame, rng = av.VideoFrame(width, height, format), np.random.default_rng(seed)
    for index, plane in enumerate(frame.planes):
        values = np.frombuffer(plane, np.uint16 if "10" in format else np.uint8)
        most = 1024 if "10le" in format else 236 if "444" in format and index == 1 else 256
        values[:] = rng.integers(0, most, len(values)) << (6 if format == "p010le" else 0)
    frame.colorspace, frame.color_range = MATRICES[matrix], video_clips.RANGES[range]
    return frame


@pytest.mark.parametrize("range", video_clips.RANGES)
@pytest.mark.parametrize("matrix", MATRICES)
@pytest.mark.parametrize("format", ["yuv420p", "yuv422p", "yuv444p", "yuvj420p"])
def test_frames_convert_as_in_pyav(format, matrix, range):
    if format == "yuvj420p":
        range = "full"
    for width, height in (640, 480), (2, 2), (35, 18), (198, 6 + ("444" in format)):
        frame = noise(format, width, height, matrix, range)
        for backend in "reference", "cpu":
            for order in "rgb24", "bgr24":
                ours = tc.convert_color(frame, None, order, backend=backend)
                assert np.array_equal(ours, frame.to_ndarray(format=order)), (width, height)


@pytest.mark.parametrize("format", ["yuv420p", "yuv422p", "yuv444p", "yuvj420p", "yuvj444p"])
def test_pyavs_arrays_by_ffmpegs_names(format):
    frame = noise(format, 64, 48, range="full" if "j" in format else "limited")
    ours = tc.convert_color(
        frame.to_ndarray(), format.upper(), "bgr24", "bt709", converter="ffmpeg"
    )
    assert np.array_equal(ours, frame.to_ndarray(format="bgr24"))


def test_nv12_gives_what_its_planes_give():
    frame = noise("yuv420p", 66, 50)
    assert np.array_equal(PLAN(frame.reformat(format="nv12"))[0], PLAN(frame)[0])


@pytest.mark.parametrize("format", ["yuv420p10le", "yuv422p10le", "yuv444p10le", "p010le"])
def test_ten_bits_are_close_to_eight(format):
    narrow = noise("yuv420p", 2, 2, seed=3).reformat(65, 49, "yuv444p")
    frame = narrow.reformat(format=format)
    ours = tc.convert_color(frame, None, "rgb", converter="opencv")
    assert np.abs(ours.astype(int) - narrow.to_ndarray(format="rgb24")).max() <= 12
    wide = tc.convert_color(frame, None, "rgb", converter="opencv", dtype="uint16")
    assert np.abs(wide / 257 - ours).max() <= 0.51


@pytest.mark.parametrize(
    "frame", [noise("yuv420p", 8, 7), noise("yuv420p10le", 8, 8), noise("yuyv422", 8, 8)]
)
def test_the_end_of_the_promise_gives_a_warning(frame):
    with pytest.warns(tc.InputWarning, match="only close"):
        PLAN(frame)
    PLAN(frame, converter="opencv")


def test_each_frame_has_its_own_format_matrix_and_range():
    frames = [noise("yuv420p", 64, 48, "bt601"), noise("yuv422p", 30, 90, "bt709", "full")]
    frames += [noise("rgb24", 9, 9), noise("bgra", 7, 5), noise("gray", 11, 3)]
    expected = PLAN([each.to_ndarray(format="bgr24") for each in frames])[0]
    assert np.array_equal(PLAN(frames)[0], expected)

    batch = np.stack([noise("yuv420p", 64, 48, seed=seed).to_ndarray() for seed in (1, 2)])
    names = {"matrix": ["bt709", "bt601"], "range": ("full", "limited")}
    alone = [
        tc.convert_color(each, "i420", "bgr", *encoding)
        for each, *encoding in zip(batch, *names.values(), strict=True)
    ]
    for images in batch, list(batch):
        assert np.array_equal(tc.convert_color(images, "i420", "bgr", **names), alone)
        assert np.array_equal(PLAN(images, "i420", **names)[0], PLAN(alone)[0])
    with pytest.raises(ValueError, match=r"lists 2 names.*each of 1 frames"):
        PLAN(batch[0], "i420", **names)


def test_a_given_matrix_replaces_the_frames():
    frame, other = noise("yuv420p", 64, 48, "bt709"), noise("yuv420p", 64, 48, "bt601")
    assert np.array_equal(PLAN(frame, matrix="bt601")[0], PLAN(other)[0])
    frame.colorspace = 7
    with pytest.raises(ValueError, match="colour space 7"):
        PLAN(frame)
    assert np.array_equal(PLAN(frame, matrix="bt601")[0], PLAN(other)[0])


def test_mistakes():
    with pytest.raises(ValueError, match='frame of "yuv410p"'):
        PLAN(noise("yuv410p", 8, 8))
    with pytest.raises(ValueError, match='frame of "i420"; expected "nv12"'):
        PLAN(noise("yuv420p", 8, 8), "nv12")
    with pytest.raises(TypeError, match="source is None"):
        tc.convert_color(np.zeros((12, 8), np.uint8), None, "rgb")


def test_clips_give_the_frames_of_videocapture(tmp_path):
    video_clips.write_clips(tmp_path)
    for path in tmp_path.iterdir():
        with av.open(path) as clip:
            ours = tc.convert_color(list(clip.decode(video=0)), None, "bgr")
        assert len(ours) == 5 and np.array_equal(ours, video_clips.captured(path))
