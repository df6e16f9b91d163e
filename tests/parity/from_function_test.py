"""from_function on the training libraries' own transforms."""

import os
import pickle

os.environ["NO_ALBUMENTATIONS_UPDATE"] = "1"

import albumentations
import cv2
import mmcv.transforms
import numpy as np
import open_clip
import pytest
import timm.data
import torch
import transformers
from PIL import Image, ImageFilter, ImageOps
from torchvision import models
from torchvision import transforms as v1
from torchvision.transforms import v2
from ultralytics.data.augment import LetterBox, classify_transforms

import twincv as tc
from opencv_chain import letterbox

MEAN, STD = [0.485, 0.456, 0.406], [0.229, 0.224, 0.225]
TO_FLOAT = [v1.ToTensor(), v1.Normalize(MEAN, STD)]
TO_FLOAT_V2 = [v2.ToDtype(torch.float32, scale=True), v2.Normalize(MEAN, STD)]
NORMALIZE = {"type": "Normalize", "mean": [123.675, 116.28, 103.53], "std": [58.395, 57.12, 57.375]}
BICUBIC = v1.InterpolationMode.BICUBIC


def stock(name, **settings):
    return getattr(transformers, name)(**settings)


def albumented(*steps):
    return albumentations.Compose(steps)


def predictor(image):
    pixels = LetterBox(640, auto=True, stride=32)(image=image)[..., ::-1].transpose(2, 0, 1)
    return torch.from_numpy(pixels.copy())[None].float() / 255


def yolox(image):
    ratio = min(416 / image.shape[0], 416 / image.shape[1])
    small = cv2.resize(image, (int(image.shape[1] * ratio), int(image.shape[0] * ratio)))
    padded = np.full((416, 416, 3), 114, np.uint8)
    padded[: small.shape[0], : small.shape[1]] = small
    return padded.transpose(2, 0, 1).astype(np.float32)


def grey(image):
    return cv2.resize(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), (100, 32)) / 127.5 - 1


def gamma(image):
    return (255 * (np.asarray(image) / 255) ** 0.5).astype(np.uint8)


# Each is what the transform takes, and a function that makes it.
EXACT = {
    "v1": ("pillow", lambda: v1.Compose([v1.Resize(256), v1.CenterCrop(224), *TO_FLOAT])),
    "v1 squash": (
        "pillow",
        lambda: v1.Compose([v1.Resize((256, 240), BICUBIC), v1.CenterCrop(224), *TO_FLOAT]),
    ),
    "v1 short side": ("pillow", lambda: v1.Compose([v1.Resize(200), v1.PILToTensor()])),
    "v1 pad": (
        "pillow",
        lambda: v1.Compose([v1.Resize((90, 120)), v1.Pad((1, 2, 3, 4), 7), v1.ToTensor()]),
    ),
    "v1 floats": (
        "pillow",
        lambda: v1.Compose([v1.ToTensor(), v1.Resize((224, 224)), TO_FLOAT[1]]),
    ),
    "v1 normalised first": (
        "pillow",
        lambda: v1.Compose([*TO_FLOAT, v1.Resize(128), v1.CenterCrop(112)]),
    ),
    "v2": ("torch", lambda: v2.Compose([v2.Resize(232), v2.CenterCrop(224), *TO_FLOAT_V2])),
    "v2 from Pillow": (
        "pillow",
        lambda: v2.Compose([v2.ToImage(), v2.Resize((160, 192), BICUBIC), *TO_FLOAT_V2]),
    ),
    "v2 no antialias": (
        "torch",
        lambda: v2.Compose([v2.Resize((128, 128), antialias=False), TO_FLOAT_V2[0]]),
    ),
    "v2 bfloat16": (
        "torch",
        lambda: v2.Compose([v2.Resize((96, 96)), *TO_FLOAT_V2, v2.ToDtype(torch.bfloat16)]),
    ),
    "ResNet's weights": ("pillow", models.ResNet50_Weights.DEFAULT.transforms),
    "ResNet's on tensors": ("torch", models.ResNet50_Weights.DEFAULT.transforms),
    "Swin's weights": ("pillow", models.Swin_T_Weights.DEFAULT.transforms),
    "DeepLab's weights": (
        "pillow",
        models.segmentation.DeepLabV3_ResNet50_Weights.DEFAULT.transforms,
    ),
    "timm": (
        "pillow",
        lambda: timm.data.create_transform(224, crop_pct=0.95, interpolation="bicubic"),
    ),
    "timm squash": (
        "pillow",
        lambda: timm.data.create_transform(288, crop_pct=1.0, crop_mode="squash"),
    ),
    "albumentations": (
        "numpy",
        lambda: albumented(albumentations.Resize(224, 256), albumentations.Normalize()),
    ),
    "albumentations crop": (
        "numpy",
        lambda: albumented(
            albumentations.SmallestMaxSize(256),
            albumentations.CenterCrop(224, 224),
            albumentations.Normalize(),
            albumentations.ToTensorV2(),
        ),
    ),
    "albumentations pad": (
        "numpy",
        lambda: albumented(
            albumentations.LongestMaxSize(320),
            albumentations.PadIfNeeded(320, 320, fill=114),
            albumentations.ToFloat(),
        ),
    ),
    "mmcv": (
        "numpy",
        lambda: mmcv.transforms.Compose(
            [
                {"type": "Resize", "scale": (666, 400), "keep_ratio": True},
                NORMALIZE,
                {"type": "Pad", "size_divisor": 32},
            ]
        ),
    ),
    "mmcv square": (
        "numpy",
        lambda: mmcv.transforms.Compose(
            [
                {"type": "Resize", "scale": (320, 320), "keep_ratio": True},
                {"type": "Pad", "pad_to_square": True, "pad_val": {"img": (114, 114, 114)}},
            ]
        ),
    ),
    "Ultralytics": ("numpy", lambda: LetterBox(320, scaleup=False)),
    "Ultralytics' predictor": ("numpy", lambda: predictor),
    "Ultralytics' classifier": ("pillow", lambda: classify_transforms(224)),
    "OpenCLIP": ("pillow", lambda: open_clip.image_transform(224, is_train=False)),
    "OpenCLIP squash": (
        "pillow",
        lambda: open_clip.image_transform(
            256, is_train=False, mean=(0.5,) * 3, std=(0.5,) * 3, resize_mode="squash"
        ),
    ),
    "CLIP": ("pillow", lambda: stock("CLIPImageProcessor")),
    "CLIP on Pillow": ("pillow", lambda: stock("CLIPImageProcessorPil")),
    "SigLIP": ("pillow", lambda: stock("SiglipImageProcessor")),
    "ConvNeXt": ("pillow", lambda: stock("ConvNextImageProcessor", size={"shortest_edge": 224})),
    "DINOv3": ("pillow", lambda: stock("DINOv3ViTImageProcessor")),
    "DETR": ("pillow", lambda: stock("DetrImageProcessor")),
    "SAM": ("pillow", lambda: stock("SamImageProcessor")),
    "OpenCV letterbox": ("numpy", lambda: lambda image: letterbox(image, 320, 192)),
    "YOLOX": ("numpy", lambda: yolox),
    "OpenCV grey": ("numpy", lambda: grey),
    "OpenCV blob": (
        "numpy",
        lambda: lambda image: cv2.dnn.blobFromImage(image, 1 / 128, (112, 112), (127.5,) * 3, True),
    ),
    "OpenCV region": (
        "numpy",
        lambda: (
            lambda image: cv2.resize(image[50:350, 100:500], (96, 64), interpolation=cv2.INTER_AREA)
        ),
    ),
    "Pillow": (
        "pillow",
        lambda: lambda image: np.float32(image.resize((299, 299), Image.LANCZOS)) / 127.5 - 1,
    ),
    "Pillow, then a gamma": (
        "pillow",
        lambda: lambda image: gamma(image.resize((64, 48), Image.NEAREST)),
    ),
}


def refused(side):
    """Transforms, each with the step at which it parts from every plan."""
    resize = v1.Resize((side, side))
    return {
        "blur": ("resize", lambda image: resize(image.filter(ImageFilter.GaussianBlur(1)))),
        "sharpening": ("resize", lambda image: resize(image).filter(ImageFilter.SHARPEN)),
        "gamma first": ("resize", lambda image: resize(Image.fromarray(gamma(image)))),
        "two resizes": ("resize", v1.Compose([v1.Resize(300), resize])),
        "autocontrast": ("resize", lambda image: resize(ImageOps.autocontrast(image))),
        "random crop": ("randomness", v1.Compose([v1.Resize(110), v1.RandomCrop(96)])),
        "random flip": ("randomness", v1.Compose([resize, v1.RandomHorizontalFlip(0.1)])),
        "flip": ("size", lambda image: ImageOps.mirror(resize(image))),
        "rotation": ("size", lambda image: resize(image).rotate(10)),
        "max_size": ("size", v1.Resize(200, max_size=333)),
        "half the size": ("size", lambda image: image.reduce(2)),
        "reflected padding": ("resize", v1.Compose([resize, v1.Pad(8, padding_mode="reflect")])),
        "mixed channels": (
            "channels",
            lambda image: resize(image).convert("RGB", (0.5, 0.5, 0, 0) * 3),
        ),
        "own deviation": ("values", lambda image: (x := v1.ToTensor()(resize(image))) / x.std()),
        "five crops": ("result", v1.Compose([resize, v1.ToTensor(), v1.FiveCrop(64), torch.stack])),
    }


@pytest.mark.parametrize("name", EXACT)
def test_an_exact_plan_is_found(name, photos):
    kind, make = EXACT[name]
    plan = tc.Preprocess.from_function(transform := make(), kind)
    assert "Equal to the transform in every byte" in plan.checked
    for path in photos[:3:2]:
        rgb = np.array(Image.open(path).convert("RGB"))
        theirs = tc._from_function.BlackBox(transform, kind)(rgb)
        image = torch.from_numpy(rgb)
        assert tc._planes.planes_of("ours", plan(image)[0]).equals(theirs)


@pytest.mark.parametrize("name", refused(160))
def test_a_step_that_plans_lack_is_refused(name, thorough):
    # A small output widens the search, which takes a while.
    for side in (160, 96) if thorough or name == "reflected padding" else (160,):
        step, transform = refused(side)[name]
        torch.manual_seed(0)
        with pytest.raises(tc.TransformError, match=f"They part at the {step}") as caught:
            tc.Preprocess.from_function(transform)
        error = pickle.loads(pickle.dumps(caught.value))
        assert error.step == step
        assert step != "resize" or error.nearest.options["dtype"] == "uint8"


def test_the_plan_is_the_preset():
    assert tc.Preprocess.from_function(EXACT["v1"][1]()) == tc.Preprocess.torchvision(pillow=12)
    assert tc.Preprocess.from_function(predictor, "numpy") == tc.Preprocess.ultralytics(stride=32)
