"""Matrices, and crops by rotated boxes, quadrilaterals and landmarks."""

import cv2
import numpy as np
import pytest

import twincv as tc

RNG = np.random.default_rng(0)
FRAME = RNG.integers(0, 256, (90, 120, 3), np.uint8)
PLAN = tc.Preprocess(tc.Stretch((32, 16)), dtype="uint8", layout="nhwc", channels="bgr")
CORNERS = np.float32([[0, 0], [32, 0], [32, 16], [0, 16]])
QUADS = np.float32(2 * CORNERS + 20 + RNG.uniform(-9, 9, (6, 4, 2)))
FACE = np.float32([[8, 4], [24, 4], [16, 8], [10, 13], [22, 13]])


def test_the_helpers_agree_with_opencv():
    assert np.allclose(
        tc.rotation_matrix((3, 4.5), 33, 2), cv2.getRotationMatrix2D((3, 4.5), 33, 2)
    )
    affine = tc.affine_from_points(QUADS[0, :3], CORNERS[:3].tolist())
    homography = tc.homography_from_points(QUADS[0], CORNERS)
    assert np.allclose(affine, cv2.getAffineTransform(QUADS[0, :3], CORNERS[:3]))
    assert np.allclose(homography, cv2.getPerspectiveTransform(QUADS[0], CORNERS))
    assert np.allclose(tc.invert_matrix(affine), cv2.invertAffineTransform(affine))
    assert np.allclose(tc.compose_matrices(homography, tc.invert_matrix(homography)), np.eye(3))
    assert tc.compose_matrices([[1, 0, 1], [0, 1, 0]], np.eye(2, 3) * 2).tolist() == [
        [2, 0, 2],
        [0, 2, 0],
    ]
    turn = tc.rotation_matrix((5, 6), -70, 1.5)
    assert np.allclose(tc.similarity_from_landmarks(FACE, FACE @ turn[:, :2].T + turn[:, 2]), turn)


def test_quads_give_opencvs_crops():
    crops = PLAN.crop_quads(FRAME, QUADS, border="replicate")
    for crop, quad in zip(crops, QUADS, strict=True):
        matrix = cv2.getPerspectiveTransform(quad, CORNERS)
        expected = cv2.warpPerspective(FRAME, matrix, (32, 16), borderMode=cv2.BORDER_REPLICATE)
        assert np.abs(crop.astype(int) - expected).max() <= 1
        assert np.array_equal(
            crop,
            PLAN.warp_perspective(FRAME, tc.quad_matrices(quad, (32, 16)), border="replicate")[0],
        )
    assert np.array_equal(
        PLAN.crop_quads(FRAME, QUADS.reshape(6, 8).tolist(), border="replicate"), crops
    )
    assert np.array_equal(
        PLAN.crop_quads([FRAME] * 3, [QUADS[:2], [], QUADS[2:]], border="replicate"), crops
    )
    assert np.array_equal(PLAN.crop_quads(FRAME, QUADS[0], border="replicate"), crops[:1])
    assert PLAN.crop_quads(FRAME, []).shape == (0, 16, 32, 3)


def test_quarter_turns_of_a_box_are_slices():
    crops = PLAN.crop_rotated(FRAME, [[50, 40, 32, 16, turns * np.pi / 2] for turns in range(3)])
    assert np.array_equal(crops[0], FRAME[32:48, 34:66])
    assert np.array_equal(crops[1], np.rot90(FRAME[24:56, 42:58]))
    assert np.array_equal(crops[2], crops[0, ::-1, ::-1])


def test_landmarks_from_a_detections_extras():
    landmarks = np.float32(2 * FACE + RNG.uniform(20, 26, (2, 3, 5, 2)))
    extras = np.concatenate([landmarks, np.ones((2, 3, 5, 1), np.float32)], -1).reshape(2, 3, 15)
    extras[1, 1:] = 0
    crops = PLAN.crop_aligned([FRAME, FRAME], extras, FACE, counts=[3, 1])
    for crop, own in zip(crops[:4], landmarks.reshape(6, 5, 2), strict=False):
        matrix = tc.similarity_from_landmarks(own, FACE)
        assert np.array_equal(tc.alignment_matrices(own, FACE), matrix)
        assert np.array_equal(crop, PLAN.warp_affine(FRAME, matrix)[0])
    assert not crops[4:].any()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: PLAN.crop_quads(FRAME, QUADS[:, [0, 1, 3, 2]]), r"quads\[0\] is not convex"),
        (
            lambda: PLAN.crop_rotated(FRAME, [[5, 5, 9, 9, 0], [5, 5, 9, 0, 0]]),
            r"boxes\[1\] has no area",
        ),
        (lambda: PLAN.crop_rotated(FRAME, [[5, 5, 9, 9]]), r"expected \(..., 5\)"),
        (lambda: PLAN.crop(FRAME, [[5, 5, 9, 9, 0]]), "crop_rotated"),
        (lambda: PLAN.crop(FRAME, QUADS), "crop_quads"),
        (lambda: PLAN.crop_aligned(FRAME, np.ones((1, 5, 2)), FACE), "only one point"),
        (lambda: PLAN.crop_aligned(FRAME, QUADS, FACE), r"expected \(..., 5, 2\)"),
        (lambda: PLAN.crop_aligned(FRAME, FACE, FACE * 0), "places coincide"),
        (lambda: tc.Preprocess().crop_quads(FRAME, QUADS), "size is None"),
        (lambda: tc.affine_from_points(CORNERS, CORNERS), "expected 3"),
        (lambda: tc.homography_from_points([[0, 0], [1, 1], [2, 2], [0, 5]], CORNERS), "in a line"),
        (lambda: tc.invert_matrix(np.zeros((2, 3))), "Singular"),
    ],
)
def test_mistakes_are_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
