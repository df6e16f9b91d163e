"""Real models give the same logits from twincv's tensors, and the examples that use them work."""

import subprocess
import sys
from pathlib import Path

import timm
import torch
from huggingface_hub import snapshot_download
from PIL import Image
from pillow_test import VERSION
from transformers import AutoImageProcessor, AutoModelForObjectDetection

import twincv as tc

EXAMPLES = Path(__file__).parents[2] / "examples"


def example(name, *arguments):
    command = [sys.executable, EXAMPLES / name, *arguments]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0 and "InputWarning" not in result.stderr, result.stderr
    return result.stdout.splitlines()


@torch.inference_mode()
def test_resnet18(photos):
    model = timm.create_model("hf_hub:timm/resnet18.a1_in1k", pretrained=True).eval()
    transform = timm.data.create_transform(**timm.data.resolve_model_data_config(model))
    images = [Image.open(path) for path in photos]
    ours, _ = tc.Preprocess.timm(model.pretrained_cfg, test=False, pillow=VERSION)(images)
    theirs = torch.stack([transform(image.convert("RGB")) for image in images])
    assert torch.equal(model(torch.from_numpy(ours)), model(theirs))


@torch.inference_mode()
def test_detr(photos):
    name = "facebook/detr-resnet-50"
    model = AutoModelForObjectDetection.from_pretrained(name).eval()
    images = [Image.open(path) for path in photos[:2]]
    plan = tc.Preprocess.huggingface(snapshot_download(name, allow_patterns="*.json"))
    pixels, placements, mask = plan(images, return_mask=True)
    ours = model(torch.from_numpy(pixels), torch.from_numpy(mask))
    stock = AutoImageProcessor.from_pretrained(name)
    theirs = model(**stock(images, return_tensors="pt"))
    assert torch.equal(ours.logits, theirs.logits) and torch.equal(
        ours.pred_boxes, theirs.pred_boxes
    )
    sizes = [image.size[::-1] for image in images]
    for threshold in 0, 0.5:
        expected = stock.post_process_object_detection(theirs, threshold, sizes)
        own = tc.ImageProcessor(stock).post_process_object_detection(ours, threshold, sizes)
        torch.testing.assert_close(own, expected, rtol=1e-6, atol=0)
        for found, each in zip(
            tc.detect(ours, "detr", placements, threshold), expected, strict=True
        ):
            order = each["scores"].argsort(descending=True)
            assert len(order) > 0 and torch.equal(found.boxes, each["boxes"][order])
            assert torch.equal(found.classes.long(), each["labels"][order])


def test_the_classifier_example(photos):
    cat, coffee = example("classify_photos.py", *photos[1:3])
    assert "cat" in cat and "espresso" in coffee


def test_the_detector_example(photos, tmp_path):
    lines = example("detect_photo.py", photos[0], tmp_path / "boxes.png")
    name, _, x1, y1, x2, y2 = lines[0].split()
    assert name == "person" and int(x1) < 200 < int(x2) <= 512
    assert int(y1) < 100 and int(y2) > 450
    assert Image.open(tmp_path / "boxes.png").getpixel((int(x1) + 1, 300)) == (255, 0, 0)
