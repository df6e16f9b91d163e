"""Plans with a mean image, and those from DeepStream's configs."""

import gc
import pickle

import numpy as np
import pytest
from PIL import Image

import twincv as tc

RNG = np.random.default_rng(0)
IMAGE = RNG.integers(0, 256, (90, 130, 3), np.uint8)
MEANS = RNG.integers(0, 256, (24, 32, 3), np.uint8)
SCALE = tc.Normalization(scale=0.017)
PLAIN = tc.Preprocess(tc.Letterbox((32, 24)), fill=9, layout="nhwc")

CONFIG = """\
# A comment
[property]
gpu-id=0
net-scale-factor=0.017
  Model-Color-Format=1  # BGR
offsets=1;2;3;
infer-dims=3;24;32
maintain-aspect-ratio=1
symmetric-padding=1
scaling-filter=1
[class-attrs-all]
pre-cluster-threshold=0.2
"""


def make(**changes):
    return tc.Preprocess(**PLAIN.options | {"normalization": SCALE, "mean_image": MEANS} | changes)


def expected(pixels):
    return (pixels - MEANS) * np.float32(0.017)


def test_every_kind_of_call_subtracts_it(tmp_path):
    Image.fromarray(IMAGE).save(file := tmp_path / "a.png")
    for call in (
        lambda plan: plan([IMAGE, IMAGE[:50]])[0],
        lambda plan: plan([file, IMAGE])[0],
        lambda plan: plan.warp_affine(IMAGE, [[0.3, 0.1, 2], [0, 0.2, 1]]),
        lambda plan: plan.crop(IMAGE, [[1, 2, 40, 50], [0, 0, 9, 9]]),
        lambda plan: plan.crop_affine(IMAGE, [np.eye(2, 3)]),
    ):
        values = expected(call(PLAIN))
        assert np.array_equal(call(pickle.loads(pickle.dumps(make()))), values)
        planar = make(layout="nchw", dtype="float16", mean_image=MEANS.transpose(2, 0, 1))
        assert np.array_equal(call(planar), values.astype("f2").transpose(0, 3, 1, 2))


def test_what_it_cannot_go_with_is_refused():
    for changes, message in (
        ({"canvas": 32}, "canvas is 32"),
        ({"mean_image": MEANS[..., :2]}, "mean_image has shape"),
        ({"mean_image": MEANS * np.nan}, "finite"),
        ({"dtype": "uint8"}, "expected floats"),
        ({"fill_mode": "output"}, "fill_mode"),
        ({"normalization": tc.Normalization(mean=1)}, "both"),
    ):
        with pytest.raises(ValueError, match=message):
            make(**changes)
    with pytest.raises(ValueError, match="expected uint8"):
        make()(IMAGE.astype("f4"))
    with pytest.raises(ValueError, match="counts"):
        make().crop(IMAGE, [[0, 0, 9, 9]], counts=[0])


def test_on_a_gpu_and_in_a_graph_that_outlives_the_plan(torch):
    plan, image = make(), torch.from_numpy(IMAGE).cuda()
    assert np.array_equal(plan(IMAGE, device="cuda")[0].cpu(), expected(PLAIN(IMAGE)[0]))
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        tensor = plan(image)[0]
    del plan
    gc.collect()
    make(mean_image=255 - MEANS)(image)
    graph.replay()
    assert np.array_equal(tensor.cpu(), expected(PLAIN(IMAGE)[0]))


def test_deepstream(tmp_path):
    (path := tmp_path / "config.txt").write_text("\ufeff" + CONFIG, newline="\r\n")
    fit = tc.Letterbox((32, 24), rounding="down_by_aspect")
    options = {"channels": "bgr", "input_order": "rgb", "input_dtype": "uint8"}
    normalization = tc.Normalization(mean=(1, 2, 3), scale=0.017)
    assert tc.Preprocess.deepstream(path) == tc.Preprocess(
        fit, normalization=normalization, **options
    )
    Image.fromarray(MEANS).save(tmp_path / "mean.ppm")
    path.write_text(CONFIG.replace("gpu-id=0", "mean-file=mean.ppm"))
    with_means = tc.Preprocess(fit, normalization=SCALE, mean_image=MEANS, **options)
    assert tc.Preprocess.deepstream(path) == with_means
    plain = tc.Preprocess.deepstream({"network-input-order": "1"}, (8, 4), dtype="float16").options
    assert (plain["fit"], plain["interpolation"]) == (tc.Stretch((8, 4)), "nearest")
    assert (plain["layout"], plain["dtype"]) == ("nhwc", "float16")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("infer-dims=3;24;32", "", "no infer-dims"),
        ("3;24;32", "24;32;3", "infer-dims is"),
        ("1;2;3;", "1,2,3", "offsets is"),
        ("scaling-filter=1", "scaling-filter=9", "scaling-filter is 9"),
        ("gpu-id=0", "input-tensor-from-meta=1", "another plugin"),
        ("[property]", "[application]", "no property group"),
        ("[property]", "", "no section headers"),
        ("infer-dims=3;24;32", "infer-dims=3;32;24\nmean-file=mean.ppm", "mean-file is"),
    ],
)
def test_deepstream_refuses_by_name(tmp_path, old, new, message):
    Image.fromarray(MEANS).save(tmp_path / "mean.ppm")
    (path := tmp_path / "config.txt").write_text(CONFIG.replace(old, new))
    with pytest.raises(ValueError, match=f"config.txt: .*{message}"):
        tc.Preprocess.deepstream(path)
