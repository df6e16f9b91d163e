"""Finds objects in a photo with DETR and draws their boxes.

    python detect_photo.py photo.jpg boxes.png

Needs torch, transformers and timm. For a YOLO head, only the layout differs.
"""

import argparse
from pathlib import Path

import torch
from huggingface_hub import snapshot_download
from PIL import Image, ImageDraw, ImageOps
from transformers import AutoModelForObjectDetection

import twincv as tc


def main() -> None:
    parser = argparse.ArgumentParser(description="Draws the objects in a photo.")
    parser.add_argument("photo", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--model", default="facebook/detr-resnet-50", help="a name or a folder")
    options = parser.parse_args()

    local = Path(options.model).is_dir()
    folder = options.model if local else snapshot_download(options.model, allow_patterns="*.json")
    model = AutoModelForObjectDetection.from_pretrained(options.model).eval()
    photo = ImageOps.exif_transpose(Image.open(options.photo)).convert("RGB")

    pixels, placements = tc.Preprocess.huggingface(folder)(photo)
    with torch.inference_mode():
        output = model(torch.from_numpy(pixels))

    found = tc.detect(output, "detr", placements, score_threshold=0.9)[0]

    draw = ImageDraw.Draw(photo)
    for box, score, label in zip(found.boxes.tolist(), found.scores, found.classes, strict=True):
        text = f"{model.config.id2label[int(label)]} {score:.2f}"
        draw.rectangle(box, outline="red", width=3)
        draw.text((box[0] + 5, box[1] + 3), text, "white", stroke_width=1, stroke_fill="black")
        print(text, *(round(corner) for corner in box))
    photo.save(options.output)


if __name__ == "__main__":
    main()
