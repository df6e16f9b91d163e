"""Warps, remap and crops: against OpenCV, and as Python's users call them."""

import cv2
import numpy as np
import pytest

import twincv as tc

BORDERS = {
    "constant": cv2.BORDER_CONSTANT,
    "replicate": cv2.BORDER_REPLICATE,
    "reflect": cv2.BORDER_REFLECT,
    "reflect101": cv2.BORDER_REFLECT_101,
    "wrap": cv2.BORDER_WRAP,
    "transparent": cv2.BORDER_TRANSPARENT,
}
TURN = cv2.getRotationMatrix2D((20, 15), 25, 1.1)


def noise(*shape, seed=0):
    return np.random.default_rng(seed).integers(0, 256, shape, np.uint8)


def scattered(*shape):
    return np.random.default_rng(1).uniform(-5, 45, (*shape, 2)).astype(np.float32)


@pytest.mark.promise("OpenCV warps")
@pytest.mark.parametrize("border", BORDERS)
@pytest.mark.parametrize("channels", [1, 3, 4])
@pytest.mark.parametrize("interpolation", ["nearest", "linear"])
def test_remap_equals_opencv(interpolation, channels, border):
    rng = np.random.default_rng(channels)
    for _ in range(25):
        height, width = rng.integers(1, 90, 2)
        image = rng.integers(0, 256, (height, width, channels), np.uint8)
        reach = rng.choice([2, 200])
        map = rng.uniform(-reach, (width + reach, height + reach), (*rng.integers(1, 90, 2), 2))
        map = (np.round(map * 4) / 4 if rng.integers(2) else map).astype(np.float32)
        value = tuple(map_value.item() for map_value in rng.integers(0, 256, channels))
        old = noise(*map.shape[:2], channels)
        flag = getattr(cv2, f"INTER_{interpolation.upper()}")
        theirs = cv2.remap(image, map, None, flag, old.copy(), BORDERS[border], value)
        ours = tc.remap(image, map, interpolation, border, value, out=old)
        assert np.array_equal(ours, theirs.reshape(ours.shape)), (image.shape, map.shape)


@pytest.mark.promise("OpenCV warps")
@pytest.mark.parametrize("border", BORDERS)
@pytest.mark.parametrize("inverse", [False, True])
def test_linear_warps_are_within_one_of_opencv(border, inverse):
    image = noise(240, 320, 3)
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP * inverse
    tilted = np.vstack([TURN, [2e-4, -3e-4, 1]])
    for ours, theirs, matrix in (
        (tc.warp_affine, cv2.warpAffine, TURN),
        (tc.warp_perspective, cv2.warpPerspective, tilted),
    ):
        old = noise(200, 300, 3, seed=1)
        expected = theirs(image, matrix, (300, 200), old.copy(), flags, BORDERS[border], (1, 2, 3))
        result = ours(image, matrix, (300, 200), "linear", border, (1, 2, 3), inverse, out=old)
        assert np.abs(result.astype(int) - expected).max() <= 1
        assert (result == expected).mean() > 0.99


@pytest.mark.promise("OpenCV warps")
def test_where_opencvs_warps_take_other_paths():
    """For two channels it snaps positions, and its nearest warps decide ties otherwise."""
    image, map = noise(40, 50, 2), scattered(30, 30)
    alone = [cv2.remap(image[..., c].copy(), map, None, cv2.INTER_LINEAR) for c in range(2)]
    assert np.array_equal(tc.remap(image, map), np.dstack(alone))
    inverse = cv2.invertAffineTransform(TURN)
    positions = np.indices((40, 50))[::-1].transpose(1, 2, 0) @ inverse[:, :2].T + inverse[:, 2]
    is_clear = (np.abs(positions % 1 - 0.5) > 0.002).all(-1)
    for each in (image, noise(40, 50, 3)):
        theirs = cv2.warpAffine(each, TURN, (50, 40), flags=cv2.INTER_NEAREST)
        assert np.array_equal(
            tc.warp_affine(each, TURN, (50, 40), "nearest")[is_clear], theirs[is_clear]
        )


def test_forms_of_matrices_and_images():
    images = noise(3, 30, 40, 3)
    matrices = np.stack([TURN, 2 * TURN, 0.5 * TURN])
    each = [
        tc.warp_affine(images[i], matrices[i], (33, 21), border_value=(1, 2, 3)) for i in range(3)
    ]

    def warp(image, matrix, **options):
        return tc.warp_affine(image, matrix, (33, 21), border_value=(1, 2, 3), **options)

    assert np.array_equal(warp(images, matrices), each)
    assert np.array_equal(warp(list(images), list(matrices)), each)
    assert np.array_equal(warp(images, TURN.tolist())[0], each[0])
    assert np.array_equal(warp(images[0], np.vstack([TURN, [0, 0, 1]])), each[0])
    assert np.array_equal(warp(images[0], np.asfortranarray(TURN), border="CONSTANT"), each[0])
    planar = warp(images.transpose(0, 3, 1, 2), matrices, layout="chw")
    assert np.array_equal(planar.transpose(0, 2, 3, 1), each)
    sized = tc.warp_affine(list(images[:2]), TURN, [(5, 6), (7, 8)])
    assert [image.shape for image in sized] == [(6, 5, 3), (8, 7, 3)]
    assert tc.warp_affine([], [], (3, 3)) == []


def test_forms_of_maps():
    images, maps = noise(2, 30, 40, 3), scattered(2, 9, 11)
    each = [tc.remap(images[i], maps[i]) for i in range(2)]
    assert np.array_equal(tc.remap(images, maps), each)
    assert np.array_equal(tc.remap(images, list(maps)), each)
    assert np.array_equal(tc.remap(images, (maps[..., 0], maps[..., 1])), each)
    assert np.array_equal(tc.remap(images, (maps[0, ..., 0], maps[0, ..., 1]))[0], each[0])
    assert np.array_equal(tc.remap(images[0], maps[0, ::-1, ::-1]), each[0][::-1, ::-1])
    first, second = tc.remap(list(images), [maps[0], maps[1, :4]])
    assert np.array_equal(first, each[0]) and np.array_equal(second, each[1][:4])


def test_transparent_keeps_a_strided_output_and_zeroes_a_new_one():
    image, old = noise(30, 40, 3), noise(21, 33, 3, seed=2)
    expected = tc.warp_affine(image, TURN, (33, 21), border="transparent", out=old.copy())
    strided = old[..., ::-1].copy()[..., ::-1]
    tc.warp_affine(image, TURN, (33, 21), border="transparent", out=strided)
    assert np.array_equal(strided, expected)
    fresh = tc.warp_affine(image, TURN, (33, 21), border="transparent")
    assert np.array_equal(fresh, tc.warp_affine(image, TURN, (33, 21)))


def test_a_plan_warps_nv12_in_one_pass():
    frame, plan = noise(45, 40), tc.Preprocess.ultralytics(32)
    bgr = cv2.cvtColor(frame, cv2.COLOR_YUV2BGR_NV12)
    matrix = tc.letterbox_matrix((40, 30), 32)
    assert np.allclose(matrix, [[0.8, 0, -0.1], [0, 0.8, 3.9]])
    expected, _ = plan(tc.warp_affine(bgr, matrix, (32, 32), border_value=114))
    assert np.array_equal(plan.warp_affine(frame, matrix, format="nv12"), expected)
    assert np.array_equal(plan.warp_perspective(bgr, np.vstack([matrix, [0, 0, 1]])), expected)
    map = scattered(9, 11)
    assert np.array_equal(tc.Preprocess().remap(bgr, map), tc.Preprocess()(tc.remap(bgr, map))[0])


def test_crops_equal_slices():
    frames = [noise(60, 80, 3), noise(50, 40, 3, seed=1)]
    plan = tc.Preprocess.torchvision(16, 12)
    boxes = np.array([[1.9, 2.2, 30.7, 44], [-5, 10, 99, 99]])
    expected, _ = plan([frames[1][2:44, 1:30], frames[0][10:]])
    tensor, placements = plan.crop(frames, boxes, [1, 0], return_placements=True)
    assert np.array_equal(tensor, expected) and placements[0].source == (1, 2, 29, 42)
    assert np.array_equal(plan.crop(frames[::-1], boxes[:, None]), expected)
    assert np.array_equal(plan.crop(frames[1], boxes[:1].tolist()), expected[:1])
    assert plan.crop(frames, []).shape == plan.crop(frames, boxes[:0], []).shape == (0, 3, 12, 12)

    out = np.full_like(expected, 7)
    plan.crop(frames[::-1], boxes[:, None], counts=[0, 1], out=out)
    assert (out[0] == 7).all() and np.array_equal(out[1], expected[1])
    assert not plan.crop(frames, boxes, [1, 0], counts=1)[1].any()

    faces = tc.Preprocess(tc.Stretch(12))
    warped = faces.warp_affine(frames[::-1], [TURN, 2 * TURN], border="wrap")
    for counts in (None, 2):
        crops = faces.crop_affine(frames, [TURN, 2 * TURN], [1, 0], border="wrap", counts=counts)
        assert np.array_equal(crops, warped)


IMAGE = noise(8, 8, 3)
PLAN = tc.Preprocess(tc.Stretch(4))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: tc.warp_affine(IMAGE, np.ones((3, 3)), (4, 4)), "warp_perspective takes"),
        (lambda: tc.warp_perspective(IMAGE, TURN, (4, 4)), "warp_affine takes"),
        (lambda: tc.warp_affine(IMAGE, None, (4, 4)), "matrix is a NoneType"),
        (lambda: tc.warp_affine(IMAGE, [[1, 0], [0, 1, 0]], (4, 4)), "different lengths"),
        (lambda: tc.warp_affine(IMAGE, np.zeros((2, 3)), (4, 4)), "not singular"),
        (lambda: tc.warp_affine(IMAGE, TURN, None), "size is None"),
        (lambda: tc.warp_affine(IMAGE, TURN, (4, 4), "area"), "for a warp expected"),
        (lambda: tc.warp_affine(IMAGE, TURN, (8, 8), out=IMAGE), "overlaps"),
        (lambda: tc.remap(IMAGE, np.zeros((4, 4, 2))), "float64; expected float32"),
        (lambda: tc.remap(IMAGE, scattered(4, 4)[..., 0]), r"expected \(H, W, 2\)"),
        (lambda: tc.remap(IMAGE, scattered(2, 4, 4)), "maps counts 2"),
        (lambda: tc.remap(IMAGE, []), "0 sizes or maps"),
        (lambda: PLAN.warp_affine(IMAGE, TURN, border="transparent"), "border is transparent"),
        (lambda: tc.Preprocess().crop(IMAGE, [[0, 0, 4, 4]]), "no size of its own"),
        (lambda: PLAN.crop([IMAGE, IMAGE], [[0, 0, 4, 4]]), "expected indices"),
        (lambda: PLAN.crop(IMAGE, [[0, 0, 4, 4]], [2**32]), "frame is 2147483647"),
        (lambda: PLAN.crop(IMAGE, [[0, 0, 4, 4]], [0.5]), "expected integers"),
        (lambda: PLAN.crop(IMAGE, [[0, 0, 0, 4, 4]]), r"expected \(N, 4\)"),
        (lambda: PLAN.crop(IMAGE, [[4, 4, 2, 2]]), "at least one pixel"),
    ],
)
def test_errors(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call()
