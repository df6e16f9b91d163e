"""Arrays on a GPU, with PyTorch and CuPy."""

import importlib

import numpy as np
import pytest

import twincv as tc

PLAN = tc.Preprocess.ultralytics(320)
FRAMES = np.random.default_rng(0).integers(0, 256, (4, 270, 482, 3), np.uint8)
EXPECTED = PLAN(FRAMES)[0]
SLEEP_CYCLES = 200_000_000


def framework(request, name):
    if request.config.getoption("--require-gpu"):
        return importlib.import_module(name)
    if "cuda" not in tc.backends():
        pytest.skip("no GPU is usable")
    return pytest.importorskip(name)


@pytest.fixture
def torch(request):
    return framework(request, "torch")


@pytest.fixture
def cupy(request):
    return framework(request, "cupy")


def test_a_first_call_can_be_captured_and_holds_only_kernels(torch):
    frames = torch.zeros(FRAMES.shape, dtype=torch.uint8, device="cuda")
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        tensor, _ = PLAN(frames)
        mirrored = tc.resize(frames.transpose(1, 2), (50, 40))
    frames.copy_(torch.from_numpy(FRAMES))
    graph.replay()
    assert tensor.is_cuda and np.array_equal(tensor.cpu(), EXPECTED)
    assert np.array_equal(mirrored.cpu(), tc.resize(FRAMES.transpose(0, 2, 1, 3), (50, 40)))


def test_nothing_is_copied(torch):
    frames = torch.from_numpy(FRAMES).cuda()
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
        PLAN(frames[:, 5:, 3:])
        torch.cuda.synchronize()
    on_gpu = [event.name for event in profile.events() if event.device_type.name == "CUDA"]
    assert len(on_gpu) == 1 and "twincv" in on_gpu[0]


@pytest.mark.parametrize("named", [False, True])
def test_work_follows_a_side_stream(torch, named):
    """The frames arrive late on that stream, so work on any other would see zeros."""
    late = torch.from_numpy(FRAMES).cuda()
    frames = torch.zeros_like(late)
    torch.cuda.synchronize()
    side = torch.cuda.Stream()
    with torch.cuda.stream(side):
        torch.cuda._sleep(SLEEP_CYCLES)
        frames.copy_(late)
    with torch.cuda.stream(None if named else side):
        stream = side if named else None
        tensor, _ = PLAN(frames, stream=stream)
        copied = tc.resize(frames[:, :, ::2], (50, 40), stream=stream)
    side.synchronize()
    assert np.array_equal(tensor.cpu(), EXPECTED)
    assert np.array_equal(copied.cpu(), tc.resize(FRAMES[:, :, ::2], (50, 40)))


@pytest.mark.parametrize("backend", ["reference", "cpu", "cuda"])
@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_any_backend_for_any_device(torch, backend, device):
    frames = torch.from_numpy(FRAMES).to(device)
    tensor, _ = PLAN(list(frames), backend=backend)
    assert tensor.device == frames.device and np.array_equal(tensor.cpu(), EXPECTED)
    out = torch.zeros_like(tensor, memory_format=torch.channels_last)
    PLAN(frames, out=out, backend=backend)
    assert np.array_equal(out.cpu(), EXPECTED)


def test_every_operation(torch):
    detr = tc.Preprocess.huggingface({"model_type": "detr", "size": 90, "max_size": 120})
    for operation in (
        lambda x: tc.resize(x, (99, 77), "pillow_lanczos"),
        lambda x: tc.convert_color(tc.convert_color(x, "rgb", "i420"), "i420", "bgra"),
        lambda x: tc.normalize(x, 0.5, 0.2, dtype="float16"),
        lambda x: detr([x[0], x[1, :, :99]])[0],
        lambda x: detr([x[0], x[1, :, :99]], return_mask=True)[2],
    ):
        assert np.array_equal(operation(torch.from_numpy(FRAMES).cuda()).cpu(), operation(FRAMES))


def test_devices_must_match(torch):
    frames = torch.from_numpy(FRAMES)
    with pytest.raises(ValueError, match="on the CPU and cuda:0; expected one device"):
        PLAN([frames[0], frames[1].cuda()])
    with pytest.raises(ValueError, match="out is on the CPU; expected the input's device, cuda:0"):
        PLAN(frames.cuda(), out=np.empty_like(EXPECTED))


@pytest.mark.parametrize("named", [False, True])
def test_cupy(cupy, named):
    frames = cupy.asarray(FRAMES)
    cupy.cuda.Device().synchronize()
    side = cupy.cuda.Stream(non_blocking=True)
    with cupy.cuda.Stream.null if named else side:
        tensor, _ = PLAN(frames[..., ::-1], "rgb", stream=side if named else None)
    side.synchronize()
    assert isinstance(tensor, cupy.ndarray) and np.array_equal(tensor.get(), EXPECTED)
