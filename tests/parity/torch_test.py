"""Living with PyTorch on the CPU: autograd, tracers, storages and data loaders."""

import numpy as np
import pytest
import torch
from torch.fx.experimental.proxy_tensor import make_fx
from torch.utils.data import default_collate
from torch.utils.flop_counter import FlopCounterMode

import twincv as tc
from yolo_heads import yolov8_head

IMAGE = torch.randint(0, 256, (40, 60, 3), dtype=torch.uint8, generator=torch.manual_seed(0))
PLAN = tc.Preprocess.ultralytics(32)


@pytest.mark.parametrize("memory_format", [torch.contiguous_format, torch.channels_last])
def test_autograd_notices_a_reused_out(memory_format):
    out = torch.empty(1, 3, 32, 32, memory_format=memory_format)
    weight = torch.ones(1, requires_grad=True)
    loss = (PLAN(IMAGE, out=out)[0] * weight).sum()
    PLAN(255 - IMAGE, out=out)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()
    with torch.inference_mode():
        assert torch.equal(PLAN(255 - IMAGE, out=torch.empty_like(out))[0], out)


class Letterbox(torch.nn.Module):
    def __init__(self, **options):
        super().__init__()
        self.options = options

    def forward(self, image):
        return PLAN(image, **self.options)[0] + 1


@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::FutureWarning")
@pytest.mark.parametrize(
    "trace",
    [
        lambda: make_fx(Letterbox())(IMAGE),
        lambda: make_fx(Letterbox(), pre_dispatch=True)(IMAGE),
        lambda: torch.jit.trace(Letterbox(), IMAGE, check_trace=False),
        lambda: torch.jit.trace(lambda image: tc.resize(image.long(), (9, 9), "nearest"), IMAGE),
        lambda: torch.onnx.export(Letterbox(), (IMAGE,), "never.onnx", dynamo=False),
        lambda: torch.export.export(Letterbox(backend="reference"), (IMAGE,)),
    ],
)
def test_tracers_are_refused(trace):
    with pytest.raises(RuntimeError, match="twincv cannot be recorded"):
        trace()


@pytest.mark.filterwarnings("ignore:Dynamo")
def test_modes_that_record_no_graph_are_not():
    expected = Letterbox()(IMAGE)
    for mode in (FlopCounterMode(display=False), torch.device("cpu")):
        with mode:
            assert torch.equal(Letterbox()(IMAGE), expected)
    compiled = torch.compile(Letterbox(), backend="eager")
    compiled(255 - IMAGE)
    assert torch.equal(compiled(IMAGE), expected)


@pytest.mark.parametrize("left", [0, 7199])
def test_a_view_of_a_freed_storage_is_an_error(left):
    whole = IMAGE.clone()
    view = whole[10:]
    whole.untyped_storage().resize_(left)
    for call in (lambda: PLAN(view), lambda: tc.resize(IMAGE, (60, 30), out=view)):
        with pytest.raises(ValueError, match=f"storage of {left} bytes; expected 7200"):
            call()


@pytest.mark.parametrize(
    "halve",
    [
        lambda t: (t[:, :30], t[:, 30:]),
        lambda t: (t[:, ::2], t[:, 1::2]),
        lambda t: (t[..., :1], t[..., 2:]),
    ],
)
def test_two_parts_of_one_tensor(halve):
    source, out = halve(IMAGE.clone())
    tc.resize(source, out.shape[1::-1], out=out)
    assert torch.equal(out, halve(IMAGE)[0])
    with pytest.raises(ValueError, match="overlaps"):
        tc.resize(source, out.shape[1::-1], out=source)


def test_placements_that_a_data_loader_has_collated():
    placements = [PLAN(IMAGE[:rows])[1][0] for rows in (40, 9, 25, 31)]
    heads = np.stack([yolov8_head(np.random.default_rng(seed)) for seed in range(4)])
    heads[:, :4] /= 20
    expected = tc.detect(heads, "yolov8", placements).boxes
    for samples in (placements, [[each] for each in placements], [placements[:2], placements[2:]]):
        assert np.array_equal(tc.detect(heads, "yolov8", default_collate(samples)).boxes, expected)
    unmapped = tc.detect(heads, "yolov8").boxes
    assert np.array_equal(default_collate(placements).to_source(unmapped), expected)


def test_bfloat16_by_dlpack():
    values = (IMAGE / 7).bfloat16()

    class Foreign:
        __dlpack__ = values.__dlpack__
        __dlpack_device__ = values.__dlpack_device__

    assert np.array_equal(tc.convert_tensor(Foreign(), dtype="float32"), values.float())
