"""What follows a model, on a GPU."""

import numpy as np

import twincv as tc
from yolo_heads import obb_head, segment_outputs, smooth_maps

PLAN = tc.Preprocess.ultralytics(640)
CROPPER = tc.Preprocess(tc.Stretch(24))
FACE = [[6, 8], [18, 8], [12, 13], [8, 18], [16, 18]]


def inputs(seed):
    """Frames, a head, its prototypes, and a head with rotated boxes."""
    rng = np.random.default_rng(seed)
    outputs = [(*segment_outputs(rng, objects=5 + 9 * seed), obb_head(rng)) for _ in range(2)]
    return rng.integers(0, 256, (2, 333, 500, 3), np.uint8), *map(
        np.stack, zip(*outputs, strict=True)
    )


def pipeline(frames, head, prototypes, rotated_head, **where):
    """Arrays, and the masks of each image."""
    tensor, placements = PLAN(frames, **where)
    found = tc.detect(head, "yolov8", placements, prototypes=prototypes, max_detections=60, **where)
    faces = tc.detect(
        head,
        "yolov8",
        placements,
        num_classes=97,
        keypoint_values=3,
        classes=range(80),
        multi_label=True,
        max_detections=9,
        **where,
    )
    ships = tc.detect(rotated_head, "yolov8_obb", placements, **where)
    queries = tc.detect(
        (prototypes[:, 0], abs(prototypes[:, 1, :, :4])), "detr", placements, 0.01, **where
    )
    bits = tc.instance_masks(found, prototypes, placements, "bits", **where)
    return [
        found.counts, tensor, found.boxes, ships.boxes, queries.boxes, queries.scores,
        tc.merge(found, **where).extras,
        CROPPER.crop_aligned(frames, faces.extras, FACE, counts=faces.counts, **where),
        CROPPER.crop_rotated(frames, ships.boxes, counts=ships.counts, **where),
        CROPPER.crop_quads(frames, found.extras[..., :8], counts=found.counts, **where),
        *tc.segment(prototypes, placements, **where),
        *tc.restore(prototypes[:, 3], placements, **where),
    ], [*found.masks, *bits]  # fmt: skip


def check(results, given, to_host):
    expected = pipeline(*given)
    assert expected[0][0].min() > 0
    for ours, theirs in zip(results[0], expected[0], strict=True):
        assert np.array_equal(to_host(ours), theirs)
    for ours, theirs in zip(results[1], expected[1], strict=True):
        assert np.array_equal(to_host(ours[: len(theirs)]), theirs)


def test_frames_boxes_masks_and_aligned_crops_replay_as_one_graph(torch):
    held = [torch.zeros_like(torch.from_numpy(each), device="cuda") for each in inputs(0)]
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        results = pipeline(*held)
    for seed in 2, 0, 1:
        for tensor, values in zip(held, inputs(seed), strict=True):
            tensor.copy_(torch.from_numpy(values))
        graph.replay()
        check(results, inputs(seed), torch.Tensor.cpu)


def test_cupy_on_a_stream_and_host_arrays_on_the_gpu(cupy):
    stream = cupy.cuda.Stream(non_blocking=True)
    given = list(map(cupy.asarray, inputs(1)))
    cupy.cuda.Device().synchronize()
    with stream:
        results = pipeline(*given, stream=stream)
    stream.synchronize()
    check(results, inputs(1), cupy.asnumpy)
    check(pipeline(*inputs(1), backend="cuda"), inputs(1), np.asarray)


def test_masks_that_wait_and_narrow_types(torch):
    frames, head, prototypes, _ = inputs(1)
    placements = PLAN(frames)[1]
    narrow = torch.from_numpy(prototypes).bfloat16()

    def masks(device, form):
        given = narrow.to(device, memory_format=torch.channels_last)
        return tc.detect(
            torch.from_numpy(head).to(device),
            "yolov8",
            placements,
            prototypes=given,
            mask_form=form,
        )[1].masks

    assert masks("cuda", "rle") == masks("cpu", "rle")
    for form in "bytes", "cropped":
        for ours, expected in zip(masks("cuda", form), masks("cpu", form), strict=True):
            assert ours.is_cuda and torch.equal(ours.cpu(), expected)


def test_4k_needs_little_memory_beyond_the_results(torch):
    placements = PLAN(np.zeros((2160, 3840, 3), np.uint8))[1]
    maps = torch.from_numpy(smooth_maps(np.random.default_rng(0), 1, 150, 160, 160)).cuda()
    head = torch.ones(1, 100, 38, device="cuda")
    head[..., :4] = torch.tensor([200, 200, 400, 400])
    tc.segment(maps)
    torch.cuda.synchronize()
    torch.cuda.reset_peak_memory_stats()
    outside = torch.cuda.mem_get_info()[0] + torch.cuda.memory_reserved()
    before = torch.cuda.memory_allocated()
    (labels,) = tc.segment(maps, placements)
    (masks,) = tc.detect(
        head, "end_to_end", placements, prototypes=maps[:, :32], max_detections=100
    ).masks
    torch.cuda.synchronize()
    outside -= torch.cuda.mem_get_info()[0] + torch.cuda.memory_reserved()
    assert (
        outside + torch.cuda.max_memory_allocated() - before - labels.nbytes - masks.nbytes < 16e6
    )
