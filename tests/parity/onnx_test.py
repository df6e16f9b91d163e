"""A plan inside a model, through torch.onnx.export into ONNX Runtime."""

import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest
import torch
from torch.export import Dim

import twincv as tc
from classifier import Classifier, photos_of
from yolo_heads import yolov8_head

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::FutureWarning")


def exported(model, *sample, **options):
    return torch.onnx.export(
        model.eval(), sample, input_names=["photos"], verbose=False, **options
    ).model_proto


def session_of(model, threads=0):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.register_custom_ops_library(tc.get_library("onnxruntime"))
    return onnxruntime.InferenceSession(model.SerializeToString(), options)


@pytest.mark.parametrize("dtype", ["float32", "float16"])
def test_a_classifiers_first_layer_gets_the_same_bytes(dtype):
    model = Classifier(dtype=dtype)
    free = {0: Dim("batch"), 1: Dim("height", min=8), 2: Dim("width", min=8)}
    graph = exported(model, photos_of(2, 90, 120, "cpu"), dynamic_shapes=[free])
    for session in session_of(graph), session_of(graph, 1):

        def check(shape, session=session):
            photos = photos_of(*shape, "cpu")
            tensor, scores = session.run(None, {"photos": photos.numpy()})
            assert tensor.tobytes() == model.plan(photos)[0].numpy().tobytes()
            torch.testing.assert_close(torch.from_numpy(scores), model(photos)[1])

        with ThreadPoolExecutor(3) as pool:
            list(pool.map(check, [(1, 33, 47), (3, 201, 77), (8, 1080, 1920)] * 2))


class FromVideo(torch.nn.Module):
    plan = tc.Preprocess.ultralytics(32)

    def forward(self, frames):
        return self.plan(frames, "nv12", matrix="bt709")[0]


def test_yuv_and_mistakes():
    frames = photos_of(2, 60, 50, "cpu")[..., 0].contiguous()
    graph = exported(FromVideo(), frames, dynamic_shapes=[{2: Dim.DYNAMIC}])
    session = session_of(graph)
    assert (
        session.run(None, {"photos": frames.numpy()})[0].tobytes()
        == FromVideo()(frames).numpy().tobytes()
    )
    with pytest.raises(Exception, match=r"twincv: images\[0\] has the shape \(2, 60, 49\)"):
        session.run(None, {"photos": frames[..., 1:].numpy()})
    graph.graph.output[0].type.tensor_type.elem_type = onnx.TensorProto.FLOAT16
    with pytest.raises(Exception, match=r"twincv: .*float16"):
        session_of(graph).run(None, {"photos": frames.numpy()})
    text = next(each for each in graph.graph.node[0].attribute if each.name == "plan")
    text.s = text.s.replace(b"114", b"0", 1)
    with pytest.raises(Exception, match=r"plan\.fill has been edited"):
        session_of(graph)


def test_the_recipes_in_the_docs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = (Path(__file__).parents[2] / "docs/pytorch.md").read_text()
    head, photos = (
        torch.from_numpy(yolov8_head(np.random.default_rng(0)))[None],
        photos_of(2, 40, 50, "cpu"),
    )
    names = {
        "tc": tc,
        "torch": torch,
        "onnxruntime": onnxruntime,
        "classifier": Classifier().eval(),
    }
    names |= {
        "network": lambda tensor: head + 0 * tensor.sum(),
        "frames": photos[:1],
        "photos": photos,
    }
    for snippet in re.findall(r"```py\n(.*?)```", text, re.DOTALL):
        exec(snippet, names)  # noqa: S102
    boxes = tc.detect(head, "yolov8", tc.Preprocess.ultralytics()(photos[0])[1]).boxes
    for model in names["compiled"], names["program"].module():
        assert torch.equal(model(photos[:1])[0], boxes)
    tensor = names["session"].run(None, {"photos": photos[:1, 3:].numpy()})[0]
    assert np.array_equal(tensor, Classifier().plan(photos[0, 3:])[0])
