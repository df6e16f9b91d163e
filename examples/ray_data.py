"""Letterboxes a folder of photos on Ray Data: on the cluster in RAY_ADDRESS, or on a local one.

usage: python ray_data.py FOLDER
"""

import hashlib
import io
import sys
from pathlib import Path
from typing import Any

import ray
from PIL import Image, ImageOps

import twincv as tc


def to_tensors(batch: dict[str, Any], preprocess: tc.Preprocess) -> dict[str, Any]:
    tc.set_threads(1)  # Ray runs a task on each core.
    photos = [ImageOps.exif_transpose(Image.open(io.BytesIO(data))) for data in batch["bytes"]]
    tensors, _ = preprocess(photos)
    return {"path": batch["path"], "tensor": tensors}


def main(folder: Path) -> None:
    ray.init(include_dashboard=False)
    files = ray.data.read_binary_files(
        str(folder), include_paths=True, file_extensions=["jpg", "jpeg", "png"]
    )
    arguments = {"preprocess": tc.Preprocess.ultralytics(640)}
    for row in files.map_batches(to_tensors, batch_size=16, fn_kwargs=arguments).iter_rows():
        print(hashlib.sha256(row["tensor"]).hexdigest(), Path(row["path"]).name)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
