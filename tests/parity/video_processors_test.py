"""The video processors of transformers, against twincv's."""

import random

import av
import cv2
import numpy as np
import pytest
import torch
import transformers
from PIL import Image
from processors_test import compare
from stock_processors import class_names, difference, pixels, variations
from transformers.video_utils import VideoMetadata, load_video

import twincv as tc

pytestmark = pytest.mark.promise("transformers processors")

REQUIRED = [
    f"{name}VideoProcessor"
    for name in ("Qwen2VL", "Qwen3VL", "InternVL", "SmolVLM", "LlavaOnevision")
]


def clip(seed, frames, width, height):
    return np.stack([pixels(seed + i, width, height) for i in range(frames)])


def pair(name, **settings):
    stock = getattr(transformers, name)(**settings)
    return tc.VideoProcessor(stock), stock


def assert_equal(ours, stock, videos, **settings):
    options = {"return_tensors": "pt", "do_sample_frames": False} | settings
    assert difference(ours(videos, **options), stock(videos, **options)) is None


@pytest.mark.parametrize("name", class_names("Video"))
def test_every_class_is_equal_or_refused(name):
    try:
        tc.VideoProcessor({"video_processor_type": name})
    except ValueError as error:
        assert name in str(error) and name not in REQUIRED
        return
    ours, stock = pair(name)
    rng = random.Random(name)
    for frames, size in (2, (1920, 1080)), (5, (97, 161)), (4, (33, 29)):
        assert_equal(ours, stock, [clip(0, frames, *size), clip(1, frames, *size[::-1])])
    equal = 0
    for settings in variations(stock, name):
        videos = [clip(0, rng.randrange(1, 7), rng.randrange(30, 300), rng.randrange(30, 300))]
        results = compare(
            ours, stock, videos, **{"return_tensors": "pt", "do_sample_frames": False} | settings
        )
        equal += not any(isinstance(each, Exception) for each in results)
    assert equal >= 3


@pytest.mark.parametrize("name", REQUIRED)
def test_the_forms_of_a_video(name):
    ours, stock = pair(name)
    video = clip(0, 4, 90, 70)
    planar = torch.from_numpy(video).permute(0, 3, 1, 2).contiguous()
    frames = list(map(Image.fromarray, video))
    for videos in video, planar, frames, [frames, frames], list(video), np.stack([video, video]):
        assert_equal(ours, stock, videos)


@pytest.mark.parametrize("name", REQUIRED)
def test_nv12(name):
    ours, stock = pair(name)
    nv12 = np.random.default_rng(0).integers(0, 256, (6, 270, 320), np.uint8)
    rgb = np.stack([cv2.cvtColor(frame, cv2.COLOR_YUV2RGB_NV12) for frame in nv12])
    planes = nv12[:, :180], nv12[:, 180:].reshape(6, 90, 160, 2)
    metadata = {"total_num_frames": 6, "fps": 2.0, "duration": 3.0}
    for sampling in (
        {"do_sample_frames": False},
        {"do_sample_frames": True, "num_frames": 4, "fps": 1 if "Smol" in name else None},
    ):
        options = {"return_tensors": "pt", "video_metadata": metadata} | sampling
        expected = stock(rgb, **options)
        for video in nv12, list(nv12), planes, [nv12]:
            assert difference(ours(video, format="nv12", **options), expected) is None


@pytest.mark.parametrize("name", REQUIRED)
def test_the_frames_that_are_taken(name):
    ours, stock = pair(name)
    rng = random.Random(name)
    equal = 0
    for _ in range(1500):
        frames, rate = (
            rng.randrange(1, rng.choice([40, 900, 90000])),
            rng.choice([10, 24, 29.97, 60]),
        )
        metadata = VideoMetadata(frames, rate, duration=frames / rate)
        wanted = {"num_frames": rng.randrange(1, 70), "fps": rng.choice([0.5, 1, 2, 3.7])}
        if "Smol" not in name:
            wanted[rng.choice(list(wanted))] = None
        try:
            expected = list(
                map(
                    int,
                    stock.sample_frames(metadata, **stock._merge_and_standardize_kwargs(**wanted)),
                )
            )
        except (ValueError, ZeroDivisionError):
            expected = None
        if not expected or max(expected) >= frames:
            with pytest.raises(ValueError):
                ours.sample_frames(metadata, **wanted)
        else:
            assert ours.sample_frames(metadata, **wanted) == expected, (metadata, wanted)
            equal += 1
    assert equal > 500


@pytest.mark.parametrize("suffix", ["mp4", "mkv"])
def test_a_file(tmp_path, suffix):
    for path in {tmp_path / "clip.mp4", tmp_path / f"clip.{suffix}"}:
        with av.open(path, "w") as container:
            stream = container.add_stream("mpeg4", 10, width=160, height=96)
            for frame in clip(0, 30, 160, 96):
                container.mux(stream.encode(av.VideoFrame.from_ndarray(frame)))
            container.mux(stream.encode())
    ours, stock = pair("Qwen3VLVideoProcessor")
    video, metadata = load_video(
        str(tmp_path / "clip.mp4"), backend="pyav", sample_indices_fn=stock.sample_frames
    )
    path = tmp_path / f"clip.{suffix}"
    for file in path, [str(path)], path.read_bytes():
        result = ours(file, return_tensors="pt", return_metadata=True)
        assert result.pop("video_metadata")[0].timestamps == metadata.timestamps
        assert difference(result, stock(video, return_tensors="pt", do_sample_frames=False)) is None
