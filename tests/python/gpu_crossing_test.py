"""From host arrays, files and NVDEC to a GPU's tensors."""

import io
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import jpeg_files
import twincv as tc
import video_clips
from opencv_chain import letterbox

RNG = np.random.default_rng(0)
IMAGE = RNG.integers(0, 256, (120, 170, 3), np.uint8)
GRID = RNG.uniform(0, 110, (40, 50, 2)).astype(np.float32)
TURN = [[0.8, 0.3, 5], [-0.3, 0.8, 9]]
YOLO, CLASSIFIER = tc.Preprocess.ultralytics(96), tc.Preprocess.torchvision(pillow=12)
CALLS = {
    "plan": lambda image, **where: YOLO(image, **where)[0],
    "list": lambda image, **where: YOLO([image, image[:30, :20]], **where)[0],
    "crop": lambda image, **where: YOLO.crop(image, [[3, 4, 90, 70]], **where),
    "plan's warp": lambda image, **where: YOLO.warp_affine(image, TURN, **where),
    "shrink": lambda image, **where: tc.resize(image, (50, 40), **where),
    "grow": lambda image, **where: tc.resize(image, (250, 140), "cubic", **where),
    "mask": lambda image, **where: tc.resize(image[..., 0] > 99, (50, 40), "nearest", **where),
    "colour": lambda image, **where: tc.convert_color(image, "bgr", "rgba", **where),
    "yuv": lambda image, **where: tc.convert_color(image, "bgr", "nv12", **where),
    "normalize": lambda image, **where: tc.normalize(image, 0.5, 0.2, **where),
    "warp": lambda image, **where: tc.warp_affine(image, TURN, (200, 150), **where),
}


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_results_go_where_they_are_asked_to(torch, call):
    expected = torch.from_numpy(call(IMAGE))
    for device in "cuda", "CUDA:0", 0, torch.device("cuda"):
        image = IMAGE.copy()
        result = call(image, device=device)
        image[:] = 0
        assert result.is_cuda and torch.equal(result.cpu(), expected)
    for backend in "cpu", "cuda", "reference":
        assert torch.equal(call(IMAGE, device="cuda", backend=backend).cpu(), expected)
    stream = torch.cuda.Stream()
    dense = torch.zeros_like(expected, device="cuda")
    spread = torch.zeros((*expected.shape, 2), dtype=expected.dtype, device="cuda")[..., 0]
    torch.cuda.synchronize()
    for out in dense, spread:
        assert call(IMAGE, out=out, stream=stream) is out
        stream.synchronize()
        assert torch.equal(out.cpu(), expected)
    on_gpu = torch.from_numpy(IMAGE).cuda()
    assert torch.equal(call(on_gpu, device="cpu"), expected)
    assert np.array_equal(call(on_gpu, out=np.empty_like(expected.numpy())), expected)


def test_cupy_holds_the_result_if_the_device_is_its(cupy):
    result = YOLO(Image.fromarray(IMAGE), device=cupy.cuda.Device(0))[0]
    assert np.array_equal(result.get(), YOLO(Image.fromarray(IMAGE))[0])
    assert isinstance(tc.resize(cupy.asarray(IMAGE), (9, 9), device="cpu"), np.ndarray)


def test_inputs_on_both_sides(torch):
    on_gpu = torch.from_numpy(IMAGE).cuda()
    for images in [IMAGE, on_gpu], [on_gpu, IMAGE]:
        assert np.array_equal(YOLO(images, device="cuda")[0].cpu(), YOLO([IMAGE] * 2)[0])
    for grid in GRID, torch.from_numpy(GRID).cuda():
        assert np.array_equal(tc.remap(IMAGE, grid, device="cuda").cpu(), tc.remap(IMAGE, GRID))


def test_frames_may_be_reused_while_the_stream_is_busy(torch):
    plan, frame = tc.Preprocess.ultralytics(), np.empty((1080, 1920, 3), np.uint8)

    def run(first):
        own, results = frame.copy(), []
        with torch.cuda.stream(torch.cuda.Stream()):
            torch.cuda._sleep(100_000_000)
            for value in range(first, first + 20):
                own[:] = value
                results.append(plan(own, device="cuda")[0][0, 0, 320, 320])
            return [round(float(each) * 255) for each in results]

    with ThreadPoolExecutor(10) as pool:
        found = [value for values in pool.map(run, range(0, 200, 20)) for value in values]
    assert found == list(range(200))


def test_host_inputs_are_refused_in_a_capture(torch):
    out = YOLO(IMAGE, device="cuda")[0]
    with torch.cuda.graph(torch.cuda.CUDAGraph()):
        out.zero_()
        with pytest.raises(ValueError, match="capturing a graph"):
            YOLO(IMAGE, out=out)


@pytest.fixture(scope="module")
def jpegs():
    return [jpeg_files.seeded(seed) for seed in range(1000)]


def has_hardware(torch):
    """Those that NVIDIA lists with a JPEG engine."""
    is_listed = any(name in torch.cuda.get_device_name() for name in ("A100", "H100", "H200"))
    return is_listed and os.environ.get("TWINCV_NVJPEG") != ""


def test_seeded_jpegs(torch, jpegs):
    from torchvision import transforms as stock

    steps = [stock.Resize(256), stock.CenterCrop(224), stock.ToTensor()]
    pipeline = stock.Compose(
        [*steps, stock.Normalize((0.485, 0.456, 0.406), (0.229, 0.224, 0.225))]
    )
    plans = (
        tc.Preprocess.torchvision(pillow=int(Image.__version__[:2])),
        tc.Preprocess.ultralytics(),
    )
    for suited in True, False:
        files = [each.data for each in jpegs if each.suits_hardware == suited]
        for plan in plans:
            tensor = plan(files, device="cuda")[0]
            decoders = {name for name in tc.last_kernels() if name.startswith("io/")}
            assert decoders == {"io/nvjpeg" if suited and has_hardware(torch) else "io/codecs/jpeg"}
            assert torch.equal(tensor, torch.from_numpy(plan(files)[0]).cuda())
    mixed = [each.data for each in jpegs]
    expected = torch.stack(
        [pipeline(Image.open(io.BytesIO(data)).convert("RGB")) for data in mixed]
    )
    assert torch.equal(plans[0](mixed, device="cuda")[0].cpu(), expected)
    for reader in "pillow", "opencv":
        pairs = zip(
            tc.read_image(mixed, reader, device="cuda"), tc.read_image(mixed, reader), strict=True
        )
        assert all(np.array_equal(ours.cpu(), theirs) for ours, theirs in pairs)


def test_without_nvjpeg(torch):
    test = f"{__file__}::test_seeded_jpegs"
    command = [sys.executable, "-m", "pytest", "-q", "--require-gpu", test]
    result = subprocess.run(command, env=os.environ | {"TWINCV_NVJPEG": ""}, capture_output=True)
    assert result.returncode == 0, result.stdout


def test_bad_files_give_the_errors_of_the_cpu(torch):
    sound = jpeg_files.seeded(0).data
    file = io.BytesIO()
    Image.fromarray(IMAGE).save(file, "jpeg")
    files = [sound, file.getvalue()[:-500], b"GIF89a", file.getvalue(), b""]
    outcomes = []
    for device in "cpu", "cuda":
        errors = []
        tensor = torch.as_tensor(YOLO(files, on_error=errors.append, device=device)[0])
        outcomes.append((list(map(str, errors)), tensor.cpu().numpy().tobytes()))
    assert outcomes[0] == outcomes[1] and len(outcomes[0][0]) == 3
    out = torch.zeros((5, 3, 96, 96), device="cuda")
    with pytest.raises(tc.ReadError, match=r"images\[1\]"):
        YOLO([*files[:2], *[sound] * 3], out=out)
    assert not out.any()


def test_h264_clips_by_nvdec(torch, nvdec, tmp_path, monkeypatch):
    # A bundle brings its clips, since its machine may have no encoder.
    folder = Path(__file__).parents[1] / "clips"
    if not folder.exists():
        video_clips.write_clips(folder := tmp_path)
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "examples")
    from video_nvdec import batches

    paths = list(folder.iterdir())
    assert len(paths) == 4
    for path in paths:
        ours = torch.cat(list(batches(str(path), *path.stem.split("-"))))
        assert np.array_equal(ours.cpu(), list(map(letterbox, video_clips.captured(path)))), path
