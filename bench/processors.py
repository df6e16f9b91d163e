"""Times twincv's processors against transformers' own, from Python, on the CPU and on a GPU."""

import argparse
import statistics
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from PIL import Image

import twincv as tc
from antialiased import FRAME, PHOTO, copy_bytes_per_microsecond, noise
from gpu_chain import microseconds
from report import publish, table, time_text

ANY_SIZE = {"shortest_edge": 3136, "longest_edge": 12845056}
GRIDS = [[336, 672], [672, 336], [672, 672], [1008, 336], [336, 1008]]

# Each with the settings of a released model.
PROCESSORS: dict[str, tuple[str, dict[str, Any]]] = {
    "Qwen2-VL": ("Qwen2VL", {"size": ANY_SIZE}),
    "InternVL": ("GotOcr2", {"size": {"height": 448, "width": 448}, "crop_to_patches": True}),
    # With bicubic, which transformers takes on a GPU in place of this one's Lanczos.
    "SmolVLM": ("Idefics3", {"resample": 3}),
    "LLaVA-NeXT": ("LlavaNext", {"size": 336, "crop_size": 336, "image_grid_pinpoints": GRIDS}),
    "Gemma 3": ("Gemma3", {"size": {"height": 896, "width": 896}}),
    "SigLIP2": ("Siglip2", {}),
}
PATCHES = [(8, FRAME, 12845056), (8, PHOTO, 1003520), (32, (1280, 720), 340000)]


def wall_clock(call: Callable[[], object], waits: bool) -> float:
    samples = []
    for _ in range(101 if waits else 15):
        start = time.perf_counter()
        call()
        if waits:
            torch.cuda.synchronize()
        samples.append(time.perf_counter() - start)
    return statistics.median(samples) * 1e6


def cell(ours: Any, stock: Any, image: Any, threads: int, **where: Any) -> str:
    torch.set_num_threads(threads)
    tc.set_threads(threads)
    waits = bool(where) or getattr(image, "is_cuda", False)
    own, theirs = (
        wall_clock(partial(each, image, return_tensors="pt", **where), waits)
        for each in (ours, stock)
    )
    return f"{time_text(own)} ({theirs / own:.1f}×)"  # noqa: RUF001


def processor_rows(threads: int, has_gpu: bool) -> Iterator[list[str]]:
    pixels = np.random.default_rng(0).integers(0, 256, (*FRAME[::-1], 3), np.uint8)
    image = Image.fromarray(pixels)
    for label, (name, settings) in PROCESSORS.items():
        stock = getattr(transformers, f"{name}ImageProcessor")(**settings)
        ours = tc.ImageProcessor({"image_processor_type": f"{name}ImageProcessor"} | settings)
        expected = stock(image, return_tensors="pt")["pixel_values"]
        for where in [{}, {"device": "cuda"}][: 1 + has_gpu]:
            if not torch.equal(
                ours(image, return_tensors="pt", **where)["pixel_values"].cpu(), expected
            ):
                raise RuntimeError(f"{label} differs from transformers")
        cells = [cell(ours, stock, image, 1), cell(ours, stock, image, threads)]
        if has_gpu:
            resident = torch.from_numpy(pixels).permute(2, 0, 1).contiguous().cuda()
            cells += [
                cell(ours, stock, image, threads, device="cuda"),
                cell(ours, stock, resident, threads),
            ]
        yield [label, *cells]


def patch_rows() -> Iterator[list[str]]:
    for count, size, most in PATCHES:
        images = noise("rgb", *size, count)
        for dtype in "float32", "bfloat16":
            processor = tc.ImageProcessor({"model_type": "qwen2_vl"}, max_pixels=most, dtype=dtype)
            result = processor(images)
            if not torch.equal(
                result["pixel_values"].cpu(), processor(images.cpu())["pixel_values"]
            ):
                raise RuntimeError("the GPU's patches differ from the CPU's")
            _, rows, columns = (14 * result["image_grid_thw"][0]).tolist()
            floor = (images.nbytes + result["pixel_values"].nbytes) / copy_bytes_per_microsecond()
            own = microseconds(partial(processor, images))
            name = "{} of {}x{} to {}x{}, {}".format(count, *size, columns, rows, dtype)
            yield [name, time_text(own), time_text(floor), f"{own / floor:.2f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--docs", type=Path, help="the folder whose performance.md gets the tables")
    docs = parser.parse_args().docs
    threads, has_gpu = torch.get_num_threads(), torch.cuda.is_available()
    header = ["Processor", "1 thread", f"{threads} threads"]
    header += ["CUDA, from the host", "CUDA, resident"] * has_gpu
    machine = f"transformers {transformers.__version__}"
    machine += f", {torch.cuda.get_device_name()}." if has_gpu else "."
    publish(docs, "processors", f"{machine}\n\n{table(header, processor_rows(threads, has_gpu))}")
    if has_gpu:
        publish(docs, "patches", table(["Workload", "twincv", "Floor", "× floor"], patch_rows()))  # noqa: RUF001


if __name__ == "__main__":
    main()
