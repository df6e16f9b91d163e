"""Names what each photo shows, with a classifier of timm.

python classify_photos.py cat.jpg cup.png
"""

import argparse
from pathlib import Path

import timm
import torch
from PIL import Image, ImageOps
from timm.data import ImageNetInfo

import twincv as tc


def main() -> None:
    parser = argparse.ArgumentParser(description="Names what each photo shows.")
    parser.add_argument("photos", type=Path, nargs="+")
    parser.add_argument("--model", default="resnet18.a1_in1k", help="one that knows ImageNet-1k")
    options = parser.parse_args()

    model = timm.create_model(options.model, pretrained=True).eval()
    photos = [ImageOps.exif_transpose(Image.open(path)) for path in options.photos]
    # The size at which timm validates the model, and the Pillow that it was trained with.
    tensor, _ = tc.Preprocess.timm(model.pretrained_cfg, test=True, pillow=12)(photos)
    with torch.inference_mode():
        scores, labels = model(torch.from_numpy(tensor)).softmax(-1).max(-1)
    names = ImageNetInfo()
    for path, score, label in zip(options.photos, scores, labels, strict=True):
        print(f"{path.name}: {names.index_to_description(int(label))} ({score:.2f})")


if __name__ == "__main__":
    main()
