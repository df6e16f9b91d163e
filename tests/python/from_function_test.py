"""from_function without a training library. tests/parity has those, and more random plans."""

import cv2
import numpy as np
import pytest

import twincv as tc
from opencv_chain import letterbox
from random_plans import assert_recovered

FIND = tc.Preprocess.from_function


@pytest.mark.parametrize("seed", range(1000, 1006))
def test_a_random_plan_is_recovered(seed):
    assert_recovered(seed)


def test_the_plan_says_on_what_it_was_checked():
    plan = FIND(lambda image: letterbox(image, 64, 64), "NumPy")
    assert plan == tc.Preprocess.ultralytics(64)
    assert "4032x3024" in plan.checked and "taken to be BGR" in plan.checked


def test_the_order_of_arrays_can_be_given():
    def resized(image):
        return cv2.resize(image, (20, 10))

    assert FIND(resized, "numpy").options["channels"] == "rgb"
    options = FIND(resized, "numpy", input_order="BGR").options
    assert (options["input_order"], options["channels"]) == ("bgr", "bgr")


def test_a_transform_may_write_to_its_input_and_refuse_small_images():
    def inverted(image):
        assert min(image.shape[:2]) >= 32
        return cv2.resize(
            np.subtract(255, image, out=image), (20, 10), interpolation=cv2.INTER_NEAREST
        )

    plan = FIND(inverted, "numpy")
    image = np.random.default_rng(0).integers(0, 256, (77, 91, 3), np.uint8)
    assert np.array_equal(plan(image)[0][0], inverted(image)) and "refused" in plan.checked


@pytest.mark.parametrize(
    ("transform", "step"),
    [
        (lambda image: image.convert("L"), "call"),
        (lambda image: "a label", "result"),
        (lambda image: np.stack([image, image]), "result"),
        (lambda image: np.zeros((8, 8, 3), "f4"), "values"),
        (
            lambda image: cv2.resize(image, (20, 10)) + np.random.default_rng().random(),
            "randomness",
        ),
        (lambda image: cv2.resize(image, (20, 10))[::-1], "size"),
    ],
)
def test_a_refusal_names_its_step(transform, step):
    with pytest.raises(tc.TransformError, match=f"They part at the {step}") as caught:
        FIND(transform, "numpy")
    assert caught.value.step == step


def test_bad_arguments():
    with pytest.raises(TypeError, match="expected a function"):
        FIND([np.flipud])
    with pytest.raises(ValueError, match="input is 'jax'"):
        FIND(np.flipud, "jax")
    with pytest.raises(ValueError, match="input_order"):
        FIND(np.flipud, "pillow", input_order="bgr")
