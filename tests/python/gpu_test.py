"""Arrays on a GPU, with PyTorch and CuPy."""

import os
import subprocess
import sys
import threading
import time

import numpy as np
import pytest

import twincv as tc
from yolo_heads import yolov8_head

PLAN = tc.Preprocess.ultralytics(320)
FRAMES = np.random.default_rng(0).integers(0, 256, (4, 270, 482, 3), np.uint8)
EXPECTED = PLAN(FRAMES)[0]
SLEEP_CYCLES = 200_000_000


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
    with pytest.raises(ValueError, match="out is on the CPU; expected cuda:0, where the"):
        PLAN(frames.cuda(), out=np.empty_like(EXPECTED), device="cuda")


@pytest.mark.parametrize("named", [False, True])
def test_cupy(cupy, named):
    frames = cupy.asarray(FRAMES)
    cupy.cuda.Device().synchronize()
    side = cupy.cuda.Stream(non_blocking=True)
    with cupy.cuda.Stream.null if named else side:
        tensor, _ = PLAN(frames[..., ::-1], "rgb", stream=side if named else None)
    side.synchronize()
    assert isinstance(tensor, cupy.ndarray) and np.array_equal(tensor.get(), EXPECTED)


def test_detection_feeds_crops_inside_a_graph(torch, cupy):
    heads = np.stack([yolov8_head(np.random.default_rng(seed)) for seed in range(4)])
    cropper = tc.Preprocess(tc.Stretch(24))

    def run(frames, head):
        found = tc.detect(head, "yolov8", PLAN(frames)[1], max_detections=99)
        return [*vars(found).values(), cropper.crop(frames, found.boxes, counts=found.counts)]

    frames, head = torch.from_numpy(FRAMES).cuda(), torch.zeros(heads.shape, device="cuda")
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        results = run(frames, head)
    for each in (heads, heads[::-1].copy()):
        head.copy_(torch.from_numpy(each))
        graph.replay()
        for ours, expected in zip(results, run(FRAMES, each), strict=True):
            assert np.array_equal(ours.cpu(), expected)

    moved = tc.detect(heads, "yolov8", backend="cuda")
    assert np.array_equal(moved.boxes, tc.detect(cupy.asarray(heads), "yolov8").boxes.get())
    image = tc.decode(heads, "yolov8")[0]
    kept = tc.nms(cupy.asarray(image.boxes), cupy.asarray(image.scores), 0.5)
    assert np.array_equal(kept.get(), tc.nms(image.boxes, image.scores, 0.5))


def test_warps_and_crops_stay_on_the_gpu(torch, cupy):
    rng = np.random.default_rng(0)
    map = rng.uniform(-9, 300, (50, 60, 2)).astype(np.float32)
    boxes = rng.uniform(-20, 400, (4, 6, 4))
    matrices, indices = rng.uniform(-1, 1, (5, 2, 3)).astype(np.float32), np.array([3, 0, 9, 1, 1])
    counts = np.array([6, 0, 3, 2])

    def results(put):
        frames = put(FRAMES)
        yield tc.remap(frames, put(map))
        yield tc.remap(frames, (put(map)[..., 0], put(map)[..., 1]), "cubic", "wrap")
        yield PLAN.warp_affine(frames, put(matrices[0]))
        yield PLAN.crop(frames, [[1, 2, 90, 70]], [2])
        yield PLAN.crop(frames, put(boxes), counts=put(counts))
        yield PLAN.crop_affine(frames, put(matrices), put(indices), counts=put(counts[2:3]))

    for put in (lambda array: torch.from_numpy(array).cuda(), cupy.asarray):
        for ours, expected in zip(results(put), results(np.asarray), strict=True):
            assert np.array_equal(cupy.asarray(ours).get(), expected)

    old = FRAMES[1, :50, :60]
    moved = tc.remap(FRAMES[0], map, border="transparent", out=old.copy(), backend="cuda")
    assert np.array_equal(moved, tc.remap(FRAMES[0], map, border="transparent", out=old.copy()))


@pytest.mark.parametrize("align_corners", [False, True])
@pytest.mark.parametrize("kind", ["absolute", "absolute_normalized", "relative_normalized"])
def test_map_kinds_agree_with_cvcuda(torch, kind, align_corners):
    cvcuda = pytest.importorskip("cvcuda")
    rng = np.random.default_rng(0)
    y, x = np.indices((96, 128))
    waves = [128 + 100 * np.sin(x / (9 + c) + c) * np.cos(y / 11) for c in range(3)]
    image = torch.from_numpy(np.stack(waves, -1).astype(np.uint8)[None]).cuda()
    lowest, highest = {"absolute": (0, 100), "absolute_normalized": (-1, 1)}.get(kind, (-0.1, 0.1))
    # CV-CUDA's cubic has A = -0.5.
    for ours, theirs in (("nearest", "NEAREST"), ("linear", "LINEAR"), ("catmull_rom", "CUBIC")):
        for shape in ((1, 1), (4, 5), (64, 32), (64, 256)):
            map = torch.from_numpy(rng.uniform(lowest, highest, (1, *shape, 2)).astype("f4")).cuda()
            expected = torch.zeros((1, 64, 256, 3), dtype=torch.uint8, device="cuda")
            torch.cuda.synchronize()
            cvcuda.remap_into(
                *(cvcuda.as_tensor(each, "NHWC") for each in (expected, image, map)),
                src_interp=cvcuda.Interp.LINEAR,
                map_interp=getattr(cvcuda.Interp, theirs),
                map_type=getattr(cvcuda.Remap, kind.upper()),
                align_corners=align_corners,
                border=cvcuda.Border.REPLICATE,
            )
            torch.cuda.synchronize()
            result = tc.remap(
                image, map, "linear", "replicate", 0, kind, ours, align_corners, (256, 64)
            )
            assert (result.int() - expected).abs().max() <= 1, (ours, shape)


def test_ultralytics_division_on_a_gpu(torch):
    ramp = torch.arange(256, dtype=torch.uint8, device="cuda").reshape(16, 16)
    for dtype in (torch.float32, torch.float16):
        ours, _ = tc.Preprocess.ultralytics(16, like="cuda", dtype=dtype)(ramp)
        assert torch.equal(ours[0, 0], ramp.to(dtype).div_(255))
    assert (tc.Preprocess.ultralytics(16)(ramp)[0][0, 0] != ramp.float() / 255).sum() == 126


def test_masks_many_channels_and_alpha(torch, cupy):
    many = np.concatenate([FRAMES[0, :40, :50], FRAMES[1, :40, :50]], -1)
    clip = tc.Preprocess.huggingface({"model_type": "clip", "size": 30, "crop_size": 24})
    for values, operation in (
        (many, lambda x: tc.resize(x, (33, 21), "pillow13_bicubic")),
        (many, lambda x: tc.resize(x, None, "area", scale=1 / 3)),
        (many, lambda x: tc.warp_affine(x, np.eye(2, 3) * 1.5, (70, 70), border_value=range(6))),
        (many, lambda x: tc.normalize(x, np.linspace(0, 1, 6), 0.5, layout="hwc")),
        (many.astype(np.int64) << 33, lambda x: tc.resize(x, (33, 21), "torch_nearest")),
        (many[..., 0] > 99, lambda x: tc.resize(x, (33, 21), "torch_nearest_exact")),
        (many[..., :4], lambda x: clip(x)[0]),
    ):
        for put in (lambda array: torch.from_numpy(array).cuda(), cupy.asarray):
            assert np.array_equal(cupy.asarray(operation(put(values))).get(), operation(values))


def test_results_on_a_gpu_are_reviewed_when_they_are_read(torch):
    pose = torch.from_numpy(yolov8_head(np.random.default_rng(0), 1, 51)).cuda().bfloat16()
    found = tc.detect(pose, "yolov8")
    with pytest.warns(tc.InputWarning, match="num_classes"):
        found[0]
    assert torch.equal(
        found[0].boxes.cpu(), tc.detect(pose, "yolov8", backend="cuda").boxes[0].cpu()
    )
    with pytest.warns(tc.InputWarning, match="x1, y1, x2, y2"):
        tc.nms(torch.tensor([[9.0, 9, 1, 1]]).cuda(), torch.ones(1).cuda(), 0.5)


def test_another_threads_detection_and_its_end_leave_a_capture_alone(torch):
    heads = np.stack([yolov8_head(np.random.default_rng(seed), rows=90000) for seed in range(2)])
    head, side = torch.from_numpy(heads).cuda(), torch.cuda.Stream()
    elsewhere = tc.detect(0 * head[:, :, :500], "yolov8")
    torch.cuda.synchronize()
    thread = threading.Thread(target=lambda: tc.detect(head, "yolov8", out=elsewhere, stream=side))
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        found = tc.detect(head, "yolov8")
        thread.start()
        thread.join()
        time.sleep(0.2)  # The thread's own objects go after join has returned.
    graph.replay()
    torch.cuda.synchronize()
    for each in (found, elsewhere):
        assert np.array_equal(each.boxes.cpu(), tc.detect(heads, "yolov8").boxes)


FORK = """
import os
import numpy as np
import twincv as tc

def in_a_child(function):
    if os.fork() == 0:
        os._exit(0 if function() else 1)
    assert os.wait()[1] == 0

def resizes():
    return (tc.resize(np.ones((4, 4), np.uint8), (2, 2), backend="cuda") == 1).all()

assert "cuda" in tc.backends()
in_a_child(lambda: "cuda" in tc.backends() and resizes())
assert resizes() and "cuda" in tc.backends()
in_a_child(lambda: "cuda" not in tc.backends())
"""


def test_asking_for_the_backends_leaves_cuda_to_a_forked_child(torch):
    subprocess.run([sys.executable, "-c", FORK], check=True)
    for visible, expected in (("", False), ("-1", False), ("99", False), ("0,99", True)):
        program = f"import twincv as tc; assert ('cuda' in tc.backends()) is {expected}"
        environment = os.environ | {"CUDA_VISIBLE_DEVICES": visible}
        subprocess.run([sys.executable, "-c", program], env=environment, check=True)
