"""H.264 clips with each matrix and range. As a program, it writes them into a folder."""

import sys
from pathlib import Path

import cv2
import numpy as np

from jpeg_files import picture

MATRICES = {"bt601": 6, "bt709": 1}
RANGES = {"limited": 1, "full": 2}


def write_clips(folder):
    import av

    rng = np.random.default_rng(0)
    for matrix, colorspace in MATRICES.items():
        for (range, color_range), size in zip(
            RANGES.items(), [(1280, 720), (322, 482)], strict=True
        ):
            with av.open(folder / f"{matrix}-{range}.mp4", "w") as clip:
                stream = clip.add_stream("libx264", rate=25, options={"crf": "30"})
                stream.width, stream.height, stream.pix_fmt = *size, "yuv420p"
                stream.codec_context.colorspace = colorspace
                stream.codec_context.color_range = color_range
                scene = picture(rng, *size)
                for shift in 0, 3, 6, 9, 12:
                    planes = cv2.cvtColor(np.roll(scene, shift, 1), cv2.COLOR_BGR2YUV_I420)
                    frame = av.VideoFrame.from_ndarray(planes, "yuv420p")
                    frame.colorspace, frame.color_range = colorspace, color_range
                    clip.mux(stream.encode(frame))
                clip.mux(stream.encode())


def captured(path):
    capture = cv2.VideoCapture(str(path))
    frames = []
    while (result := capture.read())[0]:
        frames.append(result[1])
    return frames


if __name__ == "__main__":
    write_clips(Path(sys.argv[1]))
