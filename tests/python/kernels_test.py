"""tc.last_kernels, and the options that cross into C++."""

import inspect
from concurrent.futures import ThreadPoolExecutor

import numpy as np

import twincv as tc
from twincv import _core

IMAGE = np.zeros((90, 120, 3), np.uint8)


def test_last_kernels_are_the_calling_threads():
    tc.resize(IMAGE, (31, 17))
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(tc.last_kernels).result() == []
        pool.submit(tc.convert_color, IMAGE, "bgr", "nv12").result()
        assert pool.submit(tc.last_kernels).result() == ["cpu/convert/rgb_to_yuv"]
    assert tc.last_kernels() == ["cpu/resize/linear_u8"]
    tc.resize(IMAGE, (31, 17), backend="reference")
    assert tc.last_kernels() == ["cpu/reference/resize"]


def test_each_kernel_of_a_call_is_named_once():
    plan = tc.Preprocess.ultralytics(64)
    plan([IMAGE, IMAGE[:64, :64], IMAGE[1:]])
    assert tc.last_kernels() == ["cpu/resize/linear_u8", "cpu/convert/copy_rows"]
    plan(IMAGE, return_mask=True)
    assert tc.last_kernels() == ["cpu/resize/linear_u8", "cpu/convert/copy_rows"]
    plan([])
    assert tc.last_kernels() == []


def test_a_plans_keywords_and_defaults_are_those_of_cpp():
    defaults = _core.Plan({}).arguments()
    assert set(inspect.signature(tc.Preprocess).parameters) == set(defaults)
    assert tc.Preprocess().options == defaults


def test_no_method_of_a_plan_hides_its_arguments():
    for name in ("__call__", "warp_affine", "warp_perspective", "remap", "crop", "crop_affine"):
        parameters = inspect.signature(getattr(tc.Preprocess, name)).parameters
        assert {"format", "matrix", "range", "out", "stream", "backend"} <= set(parameters)
