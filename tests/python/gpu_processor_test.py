"""Every processor on a GPU gives what it does on the CPU."""

import random
import re

import numpy as np
import pytest

import twincv as tc
from processor_classes import CLASSES, settings_of


def noise(seed, *shape):
    return np.random.default_rng(seed).integers(0, 256, shape, np.uint8)


def assert_same(torch, ours, expected):
    assert set(ours) == set(expected)
    for key, values in expected.items():
        if isinstance(values, torch.Tensor):
            assert ours[key].is_cuda or not re.search("pixel_values|^images$", key)
            assert ours[key].dtype == values.dtype
            assert torch.equal(
                *(each.cpu().flatten().view(torch.uint8) for each in (ours[key], values))
            ), key


def test_the_table_lists_them():
    assert len(CLASSES) > 180


@pytest.mark.parametrize(("name", "setting"), CLASSES)
def test_image_processors(torch, name, setting):
    processor = tc.ImageProcessor(settings_of(name, setting), pillow=12)

    def run(images, **where):
        result = processor(images, return_tensors="pt", **where)
        return {"pixel_values": result} if isinstance(result, torch.Tensor) else result

    rng = random.Random(name)
    for least, most in (100, 300), (900, 2200):
        images = list(noise(most, 2, rng.randrange(least, most), rng.randrange(least, most), 3))
        expected = run(images)
        assert_same(torch, run(images, device="cuda"), expected)
        packed, planar = (torch.from_numpy(each).cuda() for each in images)
        assert_same(torch, run([packed, planar.permute(2, 0, 1).contiguous()]), expected)


@pytest.mark.parametrize("dtype", [None, "bfloat16"])
@pytest.mark.parametrize("name", ["Qwen2VL", "Qwen3VL", "InternVL", "SmolVLM", "LlavaOnevision"])
def test_video_processors(torch, name, dtype):
    processor = tc.VideoProcessor({"model_type": name}, dtype=dtype, do_sample_frames=False)
    for format, video in (None, noise(0, 5, 720, 1280, 3)), ("nv12", noise(1, 24, 1080, 1280)):
        options = {"return_tensors": "pt", "format": format}
        expected = processor(video, **options)
        assert_same(torch, processor(video, device="cuda", **options), expected)
        assert_same(torch, processor(torch.from_numpy(video).cuda(), **options), expected)


def test_cupy_alpha_streams_and_files(torch, cupy, tmp_path):
    processor = tc.ImageProcessor({"model_type": "qwen2_vl"})
    image = noise(0, 300, 400, 4)
    expected = processor(image, return_tensors="pt")
    assert_same(torch, processor(cupy.asarray(image), return_tensors="pt"), expected)
    assert isinstance(processor(cupy.asarray(image))["pixel_values"], cupy.ndarray)
    resident, stream = torch.from_numpy(image).cuda(), torch.cuda.Stream()
    torch.cuda.synchronize()
    for backend in "cuda", "cpu":
        result = processor(resident, stream=stream, backend=backend)
        stream.synchronize()
        assert_same(torch, result, expected)
    pytest.importorskip("PIL.Image").fromarray(image[..., :3]).save(tmp_path / "a.jpg")
    assert_same(torch, processor(tmp_path / "a.jpg", device="cuda"), processor(tmp_path / "a.jpg"))


def test_a_call_can_be_captured(torch):
    processor = tc.ImageProcessor({"model_type": "qwen2_vl"})
    image = torch.from_numpy(noise(0, 300, 400, 3)).cuda()
    processor(image)
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        result = processor(image)
    image.copy_(torch.from_numpy(noise(1, 300, 400, 3)))
    graph.replay()
    assert_same(torch, result, processor(image.cpu()))
