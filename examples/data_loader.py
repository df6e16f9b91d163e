"""Letterboxes a folder of photos in the workers of a PyTorch DataLoader.

usage: python data_loader.py FOLDER
"""

import hashlib
import sys
from pathlib import Path
from typing import Any

from PIL import Image, ImageOps
from torch.utils.data import DataLoader

import twincv as tc


class Photos:
    def __init__(self, folder: Path) -> None:
        suffixes = ".jpg", ".jpeg", ".png"
        self.paths = sorted(path for path in folder.iterdir() if path.suffix.lower() in suffixes)
        self.preprocess = tc.Preprocess.ultralytics(640)  # Plans pickle, and work after a fork.

    def __len__(self) -> int:
        return len(self.paths)

    def __getitem__(self, index: int) -> tuple[str, Any]:
        tensor, _ = self.preprocess(ImageOps.exif_transpose(Image.open(self.paths[index])))
        return self.paths[index].name, tensor[0]


def main(folder: Path) -> None:
    for names, batch in DataLoader(Photos(folder), batch_size=4, num_workers=2):
        for name, tensor in zip(names, batch, strict=True):
            print(hashlib.sha256(tensor.numpy()).hexdigest(), name)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
