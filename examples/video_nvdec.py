"""Letterboxes a video's frames on the GPU that decodes them, as cv2.VideoCapture would give them.

usage: video_nvdec.py CLIP MATRIX RANGE, such as: video_nvdec.py street.mp4 bt709 limited
"""

import sys
from collections.abc import Iterator

import PyNvVideoCodec
import torch

import twincv as tc

BATCH = 16


def batches(path: str, matrix: str, range: str) -> Iterator[torch.Tensor]:
    preprocess = tc.Preprocess.ultralytics(640)
    decoder = PyNvVideoCodec.SimpleDecoder(path, use_device_memory=True)
    left = len(decoder)
    while left > 0 and (frames := decoder.get_batch_frames(min(BATCH, left))):
        left -= len(frames)
        tensor, _ = preprocess(frames, "nv12", matrix=matrix, range=range, converter="ffmpeg")
        # The decoder reuses its surfaces for the next batch, on a stream of its own.
        torch.cuda.current_stream().synchronize()
        yield tensor


if __name__ == "__main__":
    for batch in batches(*sys.argv[1:]):
        print(tuple(batch.shape), batch.device)
