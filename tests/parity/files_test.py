"""From files and clips to the tensors of the stock pipelines, on the CPU and on any GPU."""

import io

import cv2
import numpy as np
import pytest
import torch
from PIL import Image
from torchvision import transforms
from ultralytics.data.augment import LetterBox

import jpeg_files
import twincv as tc
import video_clips

DEVICES = ["cpu", *(["cuda"] if "cuda" in tc.backends() else [])]
STOCK = transforms.Compose(
    [
        transforms.Resize(256),
        transforms.CenterCrop(224),
        transforms.ToTensor(),
        transforms.Normalize([0.485, 0.456, 0.406], [0.229, 0.224, 0.225]),
    ]
)


def letterbox(bgr):
    padded = LetterBox((640, 640))(image=bgr)
    return torch.from_numpy(padded[..., ::-1].transpose(2, 0, 1).copy()).float() / 255


def stock_tensors(data):
    return (
        STOCK(Image.open(io.BytesIO(data)).convert("RGB")),
        letterbox(cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR)),
    )


@pytest.mark.promise("Presets on files")
@pytest.mark.parametrize("first", range(0, 1000, 50))
def test_seeded_jpegs(first):
    files = [jpeg_files.seeded(seed).data for seed in range(first, first + 50)]
    pillow = int(Image.__version__.partition(".")[0])
    plans = tc.Preprocess.torchvision(pillow=pillow), tc.Preprocess.ultralytics()
    for plan, expected in zip(plans, zip(*map(stock_tensors, files), strict=True), strict=True):
        for device in DEVICES:
            ours = torch.as_tensor(plan(files, device=device)[0]).cpu()
            assert torch.equal(ours, torch.stack(expected))


@pytest.mark.promise("Presets on files")
def test_the_commands_torchvision_preset(cli, tmp_path):
    files = [jpeg_files.turned(jpeg_files.seeded(5).data, 6), io.BytesIO()]
    Image.open(io.BytesIO(files[0])).convert("CMYK").save(files[1], "jpeg")
    files[1] = files[1].getvalue()
    for index, data in enumerate(files):
        (tmp_path / f"{index}.jpg").write_bytes(data)
    pillow = Image.__version__.partition(".")[0]
    out = tmp_path / ".out.npy"
    result = cli("preprocess", tmp_path, "--preset=torchvision", "--pillow", pillow, "--out", out)
    assert result.returncode == 0, result.stderr
    assert np.array_equal(np.load(out), [stock_tensors(data)[0] for data in files])


@pytest.mark.promise("FFmpeg colour")
def test_h264_clips_by_pyav(tmp_path):
    import av

    video_clips.write_clips(tmp_path)
    for path in tmp_path.iterdir():
        expected = torch.stack(list(map(letterbox, video_clips.captured(path))))
        with av.open(path) as clip:
            frames = list(clip.decode(video=0))
        for device in DEVICES:
            ours = tc.Preprocess.ultralytics()(frames, device=device)[0]
            assert torch.equal(torch.as_tensor(ours).cpu(), expected)
