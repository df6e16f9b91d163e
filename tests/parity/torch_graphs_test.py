"""Plans, operations and detection under torch.compile and torch.export."""

import subprocess
import sys

import numpy as np
import pytest
import torch
from torch.export import Dim

import twincv as tc
from classifier import Classifier, photos_of
from yolo_heads import yolov8_head

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore:Dynamo")
LETTERBOX = tc.Preprocess.ultralytics(64)
CROPS = tc.Preprocess(tc.Stretch((16, 24)), layout="nhwc", dtype="float16")
GROWING = tc.Preprocess(tc.ShortSide(20), channels="gray")
TURN = np.array([[0.9, 0.2, 1], [-0.2, 0.9, 5]])
PLAIN = tc.Normalization(mean=(1, 2), scale=0.5)


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    torch.compiler.reset()
    if request.param == "cuda" and "cuda" not in tc.backends():
        (pytest.fail if request.config.getoption("--require-gpu") else pytest.skip)("no GPU")
    return request.param


class Module(torch.nn.Module):
    def __init__(self, function):
        super().__init__()
        self.function = function

    def forward(self, *inputs):
        return self.function(*inputs)


def assert_same(ours, expected):
    torch.testing.assert_close(ours, expected, rtol=0, atol=0)


def test_a_classifiers_first_layer_gets_the_same_bytes(device):
    model = Classifier().to(device).eval()
    free = {0: Dim("batch"), 1: Dim("height", min=8), 2: Dim("width", min=8)}
    sample = photos_of(2, 90, 120, device)
    exported = [
        torch.export.export(model, (sample,), dynamic_shapes=[free], strict=strict).module()
        for strict in (False, True)
    ]
    compiled = torch.compile(model, fullgraph=True)
    for shape in (2, 90, 120), (3, 201, 77), (4, 64, 300):
        photos = photos_of(*shape, device)
        for each in model, compiled, *exported:
            assert_same(each(photos)[0], model.plan(photos.cpu())[0].to(device))


def test_an_exported_program_runs_in_another_process(tmp_path):
    photos = photos_of(2, 90, 120, "cpu")
    torch.export.save(torch.export.export(Classifier(), (photos,)), tmp_path / "model.pt2")
    torch.save((photos, Classifier()(photos)[0]), tmp_path / "data.pt")
    code = "import torch, twincv.ops; photos, expected = torch.load('data.pt')"
    code += "; assert torch.equal(torch.export.load('model.pt2').module()(photos)[0], expected)"
    subprocess.check_call([sys.executable, "-c", code], cwd=tmp_path)


def operations(batch):
    image, planes = batch[0], batch.permute(0, 3, 1, 2).contiguous()
    nv12 = tc.convert_color(batch, "bgr", "nv12", "bt709")
    grid = batch[0, :9, :7, :2].float() / 9
    return (
        LETTERBOX([image, batch[1, 5:]])[0],
        LETTERBOX(nv12, "NV12", matrix="bt709")[0],
        LETTERBOX(nv12[0], "yuv420p")[0],
        GROWING(planes, "rgb_planar")[0],
        CROPS.crop(batch, torch.tensor([[[1.0, 2, 20, 19]], [[0, 0, 9, 9]]], device=batch.device)),
        tc.resize(batch, (21, 13), "pillow_bicubic"),
        tc.resize(image[..., 0], scale=0.7),
        tc.resize(planes, scale=(2, 0.5), layout="chw"),
        tc.resize(torch.cat([image, image], 2), (5, 9)),
        tc.convert_color(nv12, "nv12", "rgba", range="full"),
        tc.convert_color(batch, "rgb", "gray"),
        tc.convert_color(planes[0], "rgb_planar", "gray"),
        tc.normalize(batch, (0.4, 0.5, 0.6), 0.2, dtype=torch.float16),
        tc.convert_tensor(
            planes[0],
            "chw",
            "hwc",
            "float32",
            crop=(1, 2, 8, 9),
            channels=(2, 0),
            normalization=PLAIN,
        ),
        tc.convert_tensor(image[..., 0], dtype="int16"),
        tc.warp_affine(batch, TURN, (30, 20), border_value=(1, 2, 3)),
        tc.warp_perspective(image, [[1, 0, 2], [0, 1, 3], [0.001, 0, 1]], (30, 20), border="wrap"),
        tc.remap(image, grid),
        tc.remap(planes, (grid[..., 0], grid[..., 1]), size=(14, 18), layout="chw"),
    )


def detection(frames, head):
    tensor, placements = LETTERBOX(frames)
    found = tc.detect(
        (head + 0 * tensor.sum(), {}), "yolov8", placements, num_classes=70, max_detections=9
    )
    candidates = tc.decode(head[0], "yolov8", classes=[1, 2], max_candidates=50)
    turned = tc.detect(head, "yolov8_obb", placements, num_classes=79, max_detections=9)
    crops = CROPS.crop(frames, found.boxes, counts=found.counts)
    names = "boxes", "scores", "classes", "indices", "extras", "counts", "dropped"
    return crops, *[getattr(each, name) for each in (found, candidates, turned) for name in names]


def detector(frames, head):
    tensor, placements = LETTERBOX(frames)
    found = tc.detect(head + 0 * tensor.sum(), "yolov8", placements, max_detections=9)
    return found.boxes, found.counts, CROPS.crop(frames, found.boxes, counts=found.counts)


def heads_of(seed, device):
    heads = np.stack([yolov8_head(np.random.default_rng(seed + each)) for each in range(2)])
    heads[:, :4] /= 10
    return torch.from_numpy(heads).to(device)


@pytest.mark.parametrize("function", [operations, detection])
def test_every_operator_and_its_shape_function(device, function):
    inputs = [photos_of(2, 30, 40, device), heads_of(0, device).requires_grad_()]
    inputs = tuple(inputs[: function.__code__.co_argcount])
    expected = function(*inputs)
    assert_same(torch.compile(function, fullgraph=True, backend="aot_eager")(*inputs), expected)
    program = torch.export.export(Module(function), inputs)
    assert_same(program.module()(*inputs), expected)
    traced = [node.meta["val"] for node in program.graph.output_node().args[0]]
    assert [(each.shape, each.dtype) for each in traced] == [
        (each.shape, each.dtype) for each in expected
    ]


def test_results_leave_a_graph_as_they_would_a_call(device):
    def function(frames, head):
        placements = LETTERBOX(frames)[1]
        found = tc.detect(head, "yolov8", placements)
        return placements, found, tc.nms(found.boxes[0], found.scores[0], 0.1)

    inputs = photos_of(2, 30, 40, device), heads_of(0, device)
    ours, expected = (
        torch.compile(function, fullgraph=True, backend="aot_eager")(*inputs),
        function(*inputs),
    )
    assert ours[0] == expected[0] and ours[0][1].content == expected[0][1].content
    assert_same((tuple(ours[1][1]), ours[2]), (tuple(expected[1][1]), expected[2]))
    again = torch.compile(tc.detect, fullgraph=True, backend="aot_eager")(
        inputs[1], "yolov8", expected[0]
    )
    assert_same(again.boxes, expected[1].boxes)


def test_other_calls_end_the_graph_and_still_work(device):
    def function(frames, out):
        first = LETTERBOX(frames)[1][0]
        return LETTERBOX(frames, out=out, return_mask=True)[2] + first.content[1]

    inputs = photos_of(2, 30, 40, device), torch.empty(2, 3, 64, 64, device=device)
    assert_same(torch.compile(function, backend="eager")(*inputs), function(*inputs))


def test_another_plan_compiles_again(device):
    compiled = torch.compile(lambda plan, photos: plan(photos)[0], fullgraph=True, backend="eager")
    photos = photos_of(2, 30, 40, device)
    for fill in range(3):
        plan = tc.Preprocess.ultralytics(32, fill=fill)
        assert_same(compiled(plan, photos), plan(photos)[0])


@pytest.mark.parametrize("device", ["cuda"], indirect=True)
def test_cuda_graphs(device):
    from torch._dynamo.utils import counters

    counters.clear()
    compiled = torch.compile(detector, fullgraph=True, mode="reduce-overhead")
    for seed in range(5):
        inputs = photos_of(2, 30, 40, device) + seed, heads_of(seed, device)
        assert_same(compiled(*inputs), detector(*inputs))
    assert counters["inductor"]["cudagraph_skips"] == 0
