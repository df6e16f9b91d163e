"""Normalisation and the presets, against torchvision, timm and transformers."""

import json

import numpy as np
import pytest
import timm
import torch
import transformers
from huggingface_hub import hf_hub_download
from PIL import Image
from pillow_test import VERSION
from torchvision import transforms as v1
from torchvision.models import ResNet50_Weights
from torchvision.transforms import v2

import twincv as tc

MEAN, STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
MODELS = [
    "microsoft/resnet-50",
    "google/vit-base-patch16-224",
    "facebook/dinov2-small",
    "facebook/detr-resnet-50",
]


def noise(seed, count, low=20, high=420):
    rng = np.random.default_rng(seed)
    sizes = rng.integers(low, high, (count, 2))
    return [Image.fromarray(rng.integers(0, 256, (*size, 3), np.uint8)) for size in sizes]


@pytest.fixture(scope="module")
def real(photos):
    return [Image.open(path).convert("RGB") for path in photos]


def same(ours, theirs):
    theirs = np.asarray(theirs)
    return ours.shape == theirs.shape and ours.tobytes() == theirs.tobytes()


@pytest.mark.promise("torchvision presets")
def test_normalize(real):
    rng = np.random.default_rng(0)
    for image in real + noise(0, 500, 1, 60):
        mean, std = rng.uniform(0.1, 1, (2, 3)).tolist()
        assert same(tc.normalize(image, mean, std), v1.Normalize(mean, std)(v1.ToTensor()(image)))
        pixels = np.asarray(image)
        deepstream = tc.Normalization(mean=np.multiply(mean, 255), scale=std)
        expected = (pixels - np.float32(deepstream.mean)) * np.float32(std)
        assert same(tc.convert_tensor(pixels, dtype="float32", normalization=deepstream), expected)


@pytest.mark.promise("torchvision presets")
@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_halves_round_as_pytorchs(dtype):
    values = torch.randn(1, 3, 300, 300, generator=torch.manual_seed(0)) * torch.logspace(
        -9, 6, 300
    )
    assert torch.equal(tc.convert_tensor(values, "nchw", dtype=dtype), values.to(dtype))


@pytest.mark.promise("torchvision presets")
@pytest.mark.parametrize(
    "interpolation", ["bilinear", "bicubic", "lanczos", "nearest", "nearest-exact"]
)
def test_torchvision(real, interpolation):
    rng = np.random.default_rng(0)
    mode = v1.InterpolationMode(interpolation)
    for i, image in enumerate(real + noise(1, 500, 20, 200)):
        resize, crop = (256, 224) if i < 20 else map(int, rng.integers(8, 90, 2))
        steps = v1.Resize(resize, mode), v1.CenterCrop(crop), v1.ToTensor(), v1.Normalize(MEAN, STD)
        plan = tc.Preprocess.torchvision(resize, crop, interpolation=mode, pillow=VERSION)
        assert same(plan(image)[0][0], v1.Compose(steps)(image)), (image.size, resize, crop)

        tensor = v2.functional.pil_to_tensor(image).contiguous()
        to_float = v2.ToDtype(torch.float32, scale=True)
        steps = v2.Resize(resize, mode), v2.CenterCrop(crop), to_float, v2.Normalize(MEAN, STD)
        plan = tc.Preprocess.torchvision(resize, crop, interpolation=interpolation, version="v2")
        assert torch.equal(plan(tensor, "rgb_planar")[0][0], v2.Compose(steps)(tensor)), image.size


@pytest.mark.promise("torchvision presets")
def test_torchvisions_own_arguments(real):
    theirs = ResNet50_Weights.IMAGENET1K_V2.transforms()
    sides = theirs.resize_size, theirs.crop_size
    plan = tc.Preprocess.torchvision(*sides, interpolation=theirs.interpolation, pillow=VERSION)
    squash = tc.Preprocess.torchvision(
        (64, 64), (57, 57), interpolation=Image.BICUBIC, pillow=VERSION
    )
    steps = (
        v1.Resize((64, 64), Image.BICUBIC),
        v1.CenterCrop(57),
        v1.ToTensor(),
        v1.Normalize(MEAN, STD),
    )
    for image in real + noise(3, 20):
        assert same(plan(image)[0][0], theirs(image))
        assert same(squash(image)[0][0], v1.Compose(steps)(image))


@pytest.mark.promise("timm preset")
@pytest.mark.parametrize("test", [False, True])
def test_timm(real, test):
    path = hf_hub_download("timm/resnet18.a1_in1k", "config.json")
    model = timm.create_model("resnet18.a1_in1k")
    squash = model.pretrained_cfg | {
        "crop_mode": "squash",
        "input_size": (3, 97, 120),
        "interpolation": "bilinear",
    }
    for config, settings in ((path, model.pretrained_cfg), (squash, squash)):
        theirs = timm.data.create_transform(
            **timm.data.resolve_data_config(pretrained_cfg=settings, use_test_size=test)
        )
        plan = tc.Preprocess.timm(config, test=test, pillow=VERSION)
        for image in real + noise(2, 100):
            assert same(plan(image)[0][0], theirs(image)), image.size


def check_processor(folder, processor, batches):
    backend = {"pillow": "pil", "torchvision": "torchvision", None: None}[processor]
    theirs = transformers.AutoImageProcessor.from_pretrained(folder, backend=backend)
    plan = tc.Preprocess.huggingface(folder, *[processor] if processor else [], pillow=VERSION)
    for batch in batches:
        expected = theirs(batch, return_tensors="np")
        tensor, _, mask = plan(batch, return_mask=True)
        assert same(tensor, expected["pixel_values"]), [image.size for image in batch]
        if "pixel_mask" in expected:
            assert np.array_equal(mask, expected["pixel_mask"])


@pytest.mark.promise("transformers preset")
@pytest.mark.parametrize("processor", ["pillow", "torchvision", None])
@pytest.mark.parametrize("model", MODELS)
def test_transformers(real, model, processor):
    hf_hub_download(model, "config.json")
    folder = hf_hub_download(model, "preprocessor_config.json").removesuffix(
        "preprocessor_config.json"
    )
    check_processor(folder, processor, [real[:4], real[4:], *(noise(seed, 3) for seed in range(8))])


@pytest.mark.promise("transformers preset")
@pytest.mark.parametrize("processor", ["pillow", "torchvision"])
@pytest.mark.parametrize(
    ("kind", "settings"),
    [
        ("CLIP", {}),
        ("CLIP", {"size": 30, "crop_size": 41}),
        ("CLIP", {"size": {"height": 33, "width": 20}, "crop_size": {"height": 20, "width": 25}}),
        ("ViT", {"size": 40, "do_normalize": False}),
        pytest.param(
            "ViT",
            {"size": [30, 20], "do_rescale": False, "resample": 3},
            marks=pytest.mark.filterwarnings("ignore:the mean and deviation are for values"),
        ),
        ("ViT", {"size": 9, "do_rescale": False, "do_normalize": False}),
        ("ViT", {"size": 30, "rescale_factor": 1 / 127.5, "image_mean": 1.0}),
        ("ViT", {"size": 30, "resample": 0}),
        ("ViT", {"size": 30, "resample": 1}),
        ("ViT", {"size": 30, "do_normalize": None}),
        ("ViT", {"size": 30, "auto_map": {"AutoImageProcessor": "own.Processor"}}),
        ("CLIP", {"size": {"height": 33, "width": 20}, "do_center_crop": None}),
        ("ConvNext", {"size": 384}),
        ("ConvNext", {"size": 50, "crop_pct": 0.9}),
        ("Detr", {"size": 40, "max_size": 67}),
        (
            "Detr",
            {
                "size": {"shortest_edge": 31, "longest_edge": 50},
                "pad_size": {"height": 50, "width": 60},
            },
        ),
    ],
)
def test_other_settings(kind, settings, processor, tmp_path):
    settings = {"image_processor_type": f"{kind}ImageProcessor", **settings}
    (tmp_path / "preprocessor_config.json").write_text(json.dumps(settings))
    check_processor(tmp_path, processor, [noise(seed, 4, 20, 120) for seed in range(25)])


@pytest.mark.promise("transformers preset")
def test_transparent_and_grey_photos(real, tmp_path):
    (tmp_path / "preprocessor_config.json").write_text(
        '{"image_processor_type": "CLIPImageProcessor"}'
    )
    transparent = real[1].copy()
    transparent.putalpha(real[1].convert("L"))
    check_processor(tmp_path, None, [[transparent, real[2].convert("L"), real[0].convert("P")]])


@pytest.mark.promise("transformers preset")
@pytest.mark.parametrize("older", [None, {"image_processor_type": "ViTImageProcessor", "size": 9}])
def test_a_processors_file_comes_first(older, tmp_path):
    own = {
        "image_processor_type": "CLIPImageProcessor",
        "size": {"shortest_edge": 30},
        "crop_size": 24,
    }
    settings = {"image_processor": own, "patch_size": 14, "processor_class": "LlavaProcessor"}
    (tmp_path / "processor_config.json").write_text(json.dumps(settings))
    if older:
        (tmp_path / "preprocessor_config.json").write_text(json.dumps(older))
    check_processor(tmp_path, None, [noise(0, 4)])
    for form in (settings, tmp_path / "processor_config.json"):
        assert (
            tc.Preprocess.huggingface(form).options == tc.Preprocess.huggingface(tmp_path).options
        )
    if older:
        (tmp_path / "processor_config.json").write_text('{"patch_size": 14}')
        check_processor(tmp_path, None, [noise(0, 4)])


@pytest.mark.promise("transformers preset")
def test_transparent_arrays(tmp_path):
    """Its Pillow pipeline blends them as it does Pillow images. The other rounds another way."""
    (tmp_path / "preprocessor_config.json").write_text(
        '{"image_processor_type": "CLIPImageProcessor"}'
    )
    rgba = np.random.default_rng(0).integers(0, 256, (2, 60, 70, 4), np.uint8)
    check_processor(tmp_path, "pillow", [list(rgba), tuple(map(Image.fromarray, rgba))])
    check_processor(tmp_path, "torchvision", [tuple(map(Image.fromarray, rgba))])
