"""GPU arrays and streams that come from one library and go to another."""

import gc
import sys
import time
import types
import weakref

import numpy as np
import pytest

import twincv as tc

PLAN = tc.Preprocess.ultralytics(320)
FRAMES = np.random.default_rng(0).integers(0, 256, (4, 270, 482, 3), np.uint8)
EXPECTED = PLAN(FRAMES)[0]
SLEEP_CYCLES = 400_000_000


class ByDlpack:
    def __init__(self, array):
        self.array = array

    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options)

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()


class ByInterface:
    def __init__(self, array, **changes):
        self.array = array
        self.__cuda_array_interface__ = array.__cuda_array_interface__ | {"version": 3} | changes


def arriving_late(torch, stream):
    """Frames that work on any other stream would see as zeros."""
    late = torch.from_numpy(FRAMES).cuda()
    frames = torch.zeros_like(late)
    torch.cuda.synchronize()
    with torch.cuda.stream(stream):
        torch.cuda._sleep(SLEEP_CYCLES)
        frames.copy_(late)
    late.record_stream(stream)
    return frames


@pytest.mark.parametrize("named", [False, True])
def test_a_jax_array_is_held_until_the_kernel_has_run(torch, jax, named):
    side = torch.cuda.Stream()
    for _ in range(3):
        frames = jax.numpy.asarray(FRAMES).block_until_ready()
        with torch.cuda.stream(side):
            torch.cuda._sleep(SLEEP_CYCLES)
        with torch.cuda.stream(None if named else side):
            tensor, _ = PLAN(frames, stream=side if named else None)
        del frames
        others = [jax.numpy.zeros(FRAMES.shape, np.uint8).block_until_ready() for _ in range(8)]
        side.synchronize()
        assert len(others) == 8 and np.array_equal(tensor.cpu(), EXPECTED)


def test_a_stream_follows_the_making_of_a_jax_array(torch, jax):
    @jax.jit
    def slowly(frames, matrix):
        matrix = jax.lax.fori_loop(0, 200, lambda _, m: jax.numpy.tanh(m @ m), matrix)
        return frames + (matrix[0, 0] > 9).astype(np.uint8)

    side, matrix = torch.cuda.Stream(), jax.numpy.ones((4096, 4096))
    for shift in range(3):
        tensor, _ = PLAN(slowly(FRAMES + np.uint8(shift), matrix), stream=side)
        side.synchronize()
        assert np.array_equal(tensor.cpu(), PLAN(FRAMES + np.uint8(shift))[0])


def test_a_jax_array_is_refused_as_out(torch, jax):
    out = jax.numpy.zeros(EXPECTED.shape)
    with pytest.raises(ValueError, match="read-only"):
        PLAN(jax.numpy.asarray(FRAMES), out=out)
    assert not out.any()


@pytest.mark.parametrize("holder", ["torch", "cupy"])
@pytest.mark.parametrize("by_dlpack", [False, True])
def test_a_loan_is_ordered_and_given_back(torch, cupy, by_dlpack, holder, monkeypatch):
    making, side = torch.cuda.Stream(), torch.cuda.Stream()
    frames = arriving_late(torch, making)
    if by_dlpack:  # CuPy orders the stream that it is given after its own current one.
        lent = ByDlpack(cupy.asarray(ByInterface(frames)))
    else:
        lent = ByInterface(frames, stream=making.cuda_stream)
    out, watched = cupy.empty(EXPECTED.shape, np.float32), weakref.ref(lent)
    with monkeypatch.context() as patch, cupy.cuda.Stream.from_external(making):
        if holder == "cupy":
            patch.delitem(sys.modules, "torch")
        PLAN(lent, out=ByDlpack(out) if by_dlpack else ByInterface(out, stream=None), stream=side)
    del lent
    side.synchronize()
    assert np.array_equal(out.get(), EXPECTED)
    for _ in range(1000):
        if watched() is not None:
            time.sleep(0.01)
            gc.collect()
    assert watched() is None


def test_a_read_only_interface_is_an_input_but_no_out(torch):
    frames = torch.from_numpy(FRAMES).cuda()
    lent = ByInterface(frames, data=(frames.data_ptr(), True))
    assert np.array_equal(PLAN(lent)[0].cpu(), EXPECTED)
    with pytest.raises(ValueError, match="read-only"):
        tc.resize(frames.clone(), (482, 270), out=lent)


def test_managed_memory_and_bfloat16_by_dlpack(torch, cupy, jax):
    managed = cupy.ndarray(FRAMES.shape, np.uint8, cupy.cuda.malloc_managed(FRAMES.nbytes))
    managed.set(FRAMES)
    assert managed.__dlpack_device__()[0] == 13
    assert np.array_equal(PLAN(ByDlpack(managed))[0].cpu(), EXPECTED)
    halves = torch.from_numpy(FRAMES).cuda().bfloat16()
    cpu = jax.devices("cpu")[0]
    for lent in (
        ByDlpack(halves),
        *(jax.numpy.asarray(FRAMES, "bfloat16", device=on) for on in (None, cpu)),
    ):
        assert np.array_equal(torch.as_tensor(tc.convert_tensor(lent, dtype="uint8")).cpu(), FRAMES)


@pytest.mark.parametrize("handle", [0, 1, 2])
def test_cudas_own_stream_handles(torch, cupy, handle):
    for frames in (torch.from_numpy(FRAMES).cuda(), cupy.asarray(FRAMES)):
        torch.cuda.synchronize()
        with torch.cuda.stream(torch.cuda.Stream()):
            result = tc.resize(frames[:, :, ::2], (50, 40), stream=handle)
        torch.cuda.synchronize()
        assert np.array_equal(cupy.asarray(result).get(), tc.resize(FRAMES[:, :, ::2], (50, 40)))


@pytest.mark.filterwarnings("ignore:.*ExternalStream")
def test_a_stream_with_cupy_13(cupy, monkeypatch):
    """Its streams have no from_external."""
    frames, side = cupy.asarray(FRAMES), cupy.cuda.Stream(non_blocking=True)
    cupy.cuda.Device().synchronize()
    monkeypatch.setattr(cupy.cuda, "Stream", types.SimpleNamespace())
    tensor, _ = PLAN(frames[..., ::-1], "rgb", stream=side)
    monkeypatch.undo()
    side.synchronize()
    assert np.array_equal(tensor.get(), EXPECTED)


def test_cupys_copies_follow_a_torch_input_onto_its_stream(torch, cupy):
    out = cupy.zeros((4, 320, 320, 3), np.float32).transpose(0, 3, 1, 2)
    side = torch.cuda.Stream()
    frames = arriving_late(torch, side)
    with torch.cuda.stream(side):
        PLAN(frames, out=out)
    torch.cuda.synchronize()
    assert np.array_equal(out.get(), EXPECTED)
