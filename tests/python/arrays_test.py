"""How arrays come and go, with NumPy and Pillow."""

import multiprocessing
import pickle
import re
import sys
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest
from PIL import Image

import twincv as tc
from opencv_chain import letterbox


def noise(*shape):
    return np.random.default_rng(sum(shape)).integers(0, 256, shape, np.uint8)


IMAGE = noise(40, 60, 3)
PLAN = tc.Preprocess.ultralytics(32)
VIEWS = {
    "crop": lambda a: a[3:-2, 5:-1],
    "upside down": lambda a: a[::-1],
    "every other row": lambda a: a[::2],
    "mirrored": lambda a: a[:, ::-1],
    "channels reversed": lambda a: a[..., ::-1],
    "transposed": lambda a: a.transpose(1, 0, 2),
    "planar": lambda a: a.transpose(2, 0, 1).copy().transpose(1, 2, 0),
    "broadcast": lambda a: np.broadcast_to(a[:1], a.shape),
    "one column": lambda a: a[:, 7:8],
    "fortran": np.asfortranarray,
}


@pytest.mark.parametrize("view", VIEWS)
def test_a_view_equals_its_copy(view):
    image = VIEWS[view](IMAGE)
    assert np.array_equal(tc.resize(image, (23, 17)), cv2.resize(image.copy(), (23, 17)))
    assert np.array_equal(PLAN(image)[0][0], letterbox(image.copy(), 32, 32))


@pytest.mark.parametrize("view", sorted(set(VIEWS) - {"broadcast"}))
def test_out_may_be_any_view(view):
    out = VIEWS[view](np.zeros_like(IMAGE))
    size = out.shape[1::-1]
    assert tc.resize(IMAGE, size, out=out) is out
    assert np.array_equal(out, cv2.resize(IMAGE, size))


def test_pitched_views_are_not_copied():
    image, out = noise(600, 600, 3)[::-2, 10:-10], np.zeros((400, 400, 3), np.uint8)[:, 5:305]
    tracemalloc.start()
    tc.resize(image, (300, 400), out=out)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < out.size / 10


def test_results_keep_the_form_of_the_input():
    assert tc.resize(noise(9, 7), (3, 2)).shape == (2, 3)
    assert tc.resize(noise(9, 7, 1), (3, 2)).shape == (2, 3, 1)
    batch = noise(5, 9, 7, 4)[::-1]
    expected = [cv2.resize(image, (3, 2)) for image in batch]
    assert np.array_equal(tc.resize(batch, (3, 2)), expected)
    assert isinstance(tc.resize(list(batch), (3, 2)), list)
    assert np.array_equal(tc.resize(list(batch), (3, 2), out=np.empty_like(expected)), expected)
    assert tc.resize([], (3, 2)) == []
    assert tc.resize(batch[:0], (3, 2)).shape == (0, 2, 3, 4)
    assert PLAN([])[0].shape == (0, 3, 32, 32)


def test_a_list_may_mix_sizes_and_channels():
    images = [IMAGE, noise(7, 9), noise(50, 20, 4)]
    as_bgr = [IMAGE, cv2.cvtColor(images[1], cv2.COLOR_GRAY2BGR), images[2][..., :3].copy()]
    assert np.array_equal(PLAN(images)[0], [letterbox(image, 32, 32) for image in as_bgr])


def test_every_form_of_nv12():
    frames = noise(2, 60, 48)
    expected = [letterbox(cv2.cvtColor(each, cv2.COLOR_YUV2BGR_NV12), 32, 32) for each in frames]
    luma, chroma = frames[:, :40], frames[:, 40:]
    pairs = chroma.reshape(2, 20, 24, 2).copy()
    forms = frames, list(frames), frames[..., None], (luma, chroma), (luma, pairs)
    for form in (*forms, list(zip(luma, pairs, strict=True))):
        assert np.array_equal(PLAN(form, "NV12")[0], expected)


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "L", "P", "1", "CMYK"])
def test_pillow_images_are_what_their_mode_says(mode):
    image = Image.fromarray(IMAGE).convert(mode)
    expected = letterbox(np.asarray(image.convert("RGB"))[..., ::-1].copy(), 32, 32)
    assert np.array_equal(PLAN(image)[0][0], expected)
    assert tc.resize(image, (5, 4)).size == (5, 4)


def test_buffers_and_dlpack():
    class Foreign:
        __dlpack__ = IMAGE.__dlpack__
        __dlpack_device__ = IMAGE.__dlpack_device__

    for image in (memoryview(IMAGE), Foreign()):
        assert np.array_equal(tc.resize(image, (5, 4)), cv2.resize(IMAGE, (5, 4)))


def test_placements_map_boxes_back():
    _, (placement,) = tc.Preprocess.ultralytics(1280)(np.zeros((1571, 3775, 3), np.uint8))
    assert placement.content == (0, 373, 1280, 533)
    assert placement.to_source([[0, 373, 2000, 2000]]).tolist() == [[0, 0, 3775, 1571]]


def test_options():
    plan = tc.Preprocess(
        tc.ExplicitFit(padding=(1, 0, 0, 0)),
        source=(2, 3, 4, 5),
        fill=(1, 2, 3),
        normalization=tc.Normalization(mean=1, scale=[1, 2, 4]),
        dtype=np.float16,
        layout="HWC",
    )
    tensor = plan(IMAGE, "rgb", backend="Reference")[0][0]
    assert tensor.dtype == np.float16
    assert np.array_equal(tensor[:, 1:], (IMAGE[3:8, 2:6] - 1.0) * [1, 2, 4])
    assert tensor[0, 0].tolist() == [0, 2, 8]


def test_plans_and_placements_pickle():
    plan = tc.Preprocess(tc.ShortSideCrop(20, 16), normalization=tc.Normalization(0.5, 0.2, 255))
    stored = pickle.dumps((plan, plan(IMAGE)[1]))
    assert b"twincv._" not in stored
    copy, placements = pickle.loads(stored)
    assert np.array_equal(copy(IMAGE)[0], plan(IMAGE)[0]) and copy(IMAGE)[1] == placements


@pytest.mark.filterwarnings("ignore:.*fork")
def test_plans_work_after_a_fork():
    plan, image = tc.Preprocess.ultralytics(), noise(700, 900, 3)
    expected = plan(image)[0]
    with multiprocessing.get_context("fork").Pool(2) as pool:
        results = pool.map_async(plan, [image] * 4).get(timeout=120)
    assert all(np.array_equal(tensor, expected) for tensor, _ in results)


@pytest.mark.parametrize("threads", [1, 2, 0])
def test_threads_share_a_plan(threads):
    tc.set_threads(threads)
    images = [noise(300 + i, 200, 3) for i in range(16)]
    plan = tc.Preprocess.ultralytics(256)
    with ThreadPoolExecutor(4) as pool:
        for image, (tensor, _) in zip(images, pool.map(plan, images), strict=True):
            assert np.array_equal(tensor[0], letterbox(image, 256, 256))


def test_the_gil_is_released():
    """With switching all but off, another thread can run only while a call lets it."""
    go, ran = threading.Event(), []
    thread = threading.Thread(target=lambda: ran.append(go.wait()))
    thread.start()
    out = np.empty((500, 500, 3), np.uint8)
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        go.set()
        for _ in range(1000):
            if not ran:
                tc.resize(IMAGE, (500, 500), out=out, backend="reference")
        assert ran
    finally:
        sys.setswitchinterval(interval)
        thread.join()


def read_only(array):
    array.flags.writeable = False
    return array


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: tc.resize(IMAGE / 2, (4, 4)), TypeError, "float64; expected uint8, uint16"),
        (lambda: tc.resize("a.jpg", (4, 4)), TypeError, "image is a str; expected a NumPy"),
        (lambda: tc.resize(None, (4, 4)), TypeError, "image is a NoneType"),
        (lambda: tc.resize(noise(5), (4, 4)), ValueError, "shape (5,); expected (H, W)"),
        (lambda: tc.resize(noise(3, 8, 9), (4, 4)), ValueError, "shape (3, 8, 9); expected 1"),
        (lambda: tc.resize(noise(0, 8), (4, 4)), ValueError, "shape (0, 8); expected sides"),
        (lambda: tc.resize(IMAGE, (0, 4)), ValueError, "size is (0, 4); expected sides"),
        (lambda: tc.resize(IMAGE, (2**40, 4)), ValueError, "size is 1099511627776"),
        (lambda: tc.resize(IMAGE, (4.5, 4)), TypeError, "size is 4.5; expected an integer"),
        (lambda: tc.resize(IMAGE, 4), TypeError, "size is 4; expected (width, height)"),
        (lambda: tc.resize(IMAGE, (4, 4), "best"), ValueError, '"best"; expected one of nearest'),
        (lambda: tc.resize(IMAGE, (4, 4), 1), TypeError, "interpolation is 1; expected a name"),
        (lambda: tc.resize(IMAGE, (4, 4), backend="tpu"), ValueError, "reference, cpu, cuda"),
        (lambda: tc.resize(IMAGE, (4, 4), stream=1), ValueError, "stream is 1; expected None"),
        (lambda: tc.resize(IMAGE, (4, 4), out=noise(4, 5, 3)), ValueError, "expected (4, 4, 3)"),
        (lambda: PLAN(IMAGE, out=noise(1, 3, 32, 32)), TypeError, "uint8; expected float32"),
        (lambda: tc.resize(IMAGE, (1, 1), out=read_only(noise(1, 1, 3))), ValueError, "read-only"),
        (lambda: PLAN(IMAGE, "yuv"), ValueError, '"yuv"; expected one of gray'),
        (lambda: PLAN(noise(8, 8, 2)), ValueError, "shape (8, 8, 2); expected 1, 3 or 4 channels"),
        (lambda: PLAN(IMAGE, "bgra"), ValueError, 'expected (H, W, 4) for "bgra"'),
        (lambda: PLAN(noise(7, 8), "nv12"), ValueError, "shape (7, 8); for"),
        (lambda: PLAN([IMAGE, IMAGE[None]]), ValueError, "images[1] has shape (1, 40, 60, 3)"),
        (lambda: tc.Preprocess((4, 4)), TypeError, "fit is (4, 4); expected one of Stretch"),
        (lambda: tc.Preprocess(tc.Letterbox(4, "left")), ValueError, "center, top_left"),
        (lambda: tc.Preprocess(dtype="float64"), ValueError, '"float64"; expected one of'),
        (lambda: tc.Preprocess(fill="grey"), TypeError, "fill is 'grey'"),
        (lambda: tc.Preprocess(normalization=tc.Normalization(std=0)), ValueError, "divides by 0"),
        (lambda: tc.set_threads(-1), ValueError, "count is -1"),
    ],
)
def test_errors_say_what_was_given_and_what_is_accepted(call, error, message):
    with pytest.raises(error, match=re.escape(message)):
        call()


@pytest.mark.parametrize(
    ("source", "target"),
    [
        (lambda a: a, lambda a: a[:4, :4]),
        (lambda a: a[..., ::-1], lambda a: a[:4, :4]),
        (lambda a: a, lambda a: a[:4, :8:2]),
        (lambda a: a[9:], lambda a: np.lib.stride_tricks.as_strided(a, (4, 4, 3), (0, 3, 1))),
    ],
)
def test_an_overlapping_out_is_refused_and_untouched(source, target):
    array = IMAGE.copy()
    with pytest.raises(ValueError, match="overlaps"):
        tc.resize(source(array), (4, 4), out=target(array))
    assert np.array_equal(array, IMAGE)


def test_overlap_is_found_among_many_copied_views():
    """The library sees only the copies, so the package checks each output against the inputs."""
    both = noise(4000, 2, 4, 4, 3)
    images, out = [pair[0, :, :, ::-1] for pair in both], [pair[1] for pair in both]
    tc.resize(images, (4, 4), out=out)
    assert np.array_equal(both[:, 1], both[:, 0, ..., ::-1])
    for index in (0, 1234, 3999):
        spoilt = [*out[:77], both[index, 0], *out[78:]]
        with pytest.raises(ValueError, match="overlaps"):
            tc.resize(images, (4, 4), out=spoilt)
    with pytest.raises(ValueError, match="overlaps"):
        tc.resize(
            [both.reshape(-1, 4, 3)[..., ::-1], *images[:200]],
            (4, 4),
            out=[out[-1], *np.empty_like(out[:200])],
        )


def test_cuda_works_or_says_why_not():
    if "cuda" in tc.backends():
        assert np.array_equal(PLAN(IMAGE, backend="cuda")[0], PLAN(IMAGE)[0])
    else:
        with pytest.raises(ValueError, match=r'backend "cuda" is not usable: \w+'):
            PLAN(IMAGE, backend="cuda")
