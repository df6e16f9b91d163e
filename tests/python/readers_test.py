"""Every kind of file, against Pillow's and OpenCV's readers."""

import io
import struct
import zlib
from functools import partial

import cv2
import numpy as np
import pytest
import tifffile
from PIL import Image, ImageOps

import jpeg_files
import twincv as tc

pytestmark = pytest.mark.promise("Image readers")

RNG = np.random.default_rng(0)
WIDE = RNG.integers(0, 65536, (37, 53, 4), np.uint16)
WIDE[:9] >>= 8
RGBA = np.dstack([jpeg_files.picture(RNG, 53, 37), (WIDE[..., 3] >> 8).astype(np.uint8)])


def by_pillow(kind, mode, orientation=None, **options):
    image = Image.fromarray(WIDE[..., 0]) if mode == "I;16" else Image.fromarray(RGBA)
    if mode == "CMYK":
        image = Image.frombytes(mode, image.size, RGBA.tobytes())
    elif mode == "P":
        image = image.convert("RGB").quantize(options.pop("colors", 200))
    if orientation:
        options["exif"] = Image.Exif()
        options["exif"][0x0112] = orientation
    if options.get("save_all"):
        options["append_images"] = [image.convert(mode).rotate(180)]
    file = io.BytesIO()
    image.convert(mode).save(file, kind, **options)
    return file.getvalue()


def by_opencv(extension, pixels):
    return cv2.imencode(extension, pixels)[1].tobytes()


def by_tifffile(pixels, **options):
    file = io.BytesIO()
    tifffile.imwrite(file, pixels, **options)
    return file.getvalue()


def with_exif_last():
    data, exif = by_pillow("png", "RGB"), Image.Exif()
    exif[0x0112] = 6
    body = b"eXIf" + exif.tobytes()[6:]
    chunk = struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))
    return data[:-12] + chunk + data[-12:]


def in_a_larger_screen(**options):
    data = by_pillow("gif", "P", background=5, **options)
    return data[:6] + struct.pack("<HH", 60, 41) + data[10:]


def top_down():
    data = by_pillow("bmp", "RGB")
    return data[:22] + struct.pack("<i", -37) + data[26:]


MODES = {
    "jpeg": "RGB L CMYK",
    "png": "RGB RGBA L LA P 1 I;16",
    "webp": "RGB RGBA",
    "tiff": "RGB RGBA L LA P 1 CMYK I;16",
    "bmp": "RGB RGBA L P 1",
    "gif": "P L",
}
FILES = {
    f"{kind} {mode}": partial(by_pillow, kind, mode)
    for kind, modes in MODES.items()
    for mode in modes.split()
}
FILES |= {
    f"{kind} turned {turn}": partial(by_pillow, kind, "RGB", turn)
    for kind in ("jpeg", "png", "webp", "tiff")
    for turn in range(2, 9)
}
FILES |= {
    f"tiff {how}": partial(by_pillow, "tiff", "RGB", compression=how)
    for how in ("tiff_lzw", "tiff_adobe_deflate", "packbits", "jpeg")
}
FILES |= {
    f"{kind} of two frames": partial(by_pillow, kind, "RGB", save_all=True)
    for kind in ("png", "webp", "tiff", "gif", "mpo")
}
PLANES = np.ascontiguousarray(RGBA.transpose(2, 0, 1))
FILES |= {
    "jpeg without subsampling, as RGB": partial(by_pillow, "jpeg", "RGB", keep_rgb=True),
    "png with a clear index": partial(by_pillow, "png", "P", transparency=3),
    "png of 4 bits": partial(by_pillow, "png", "P", colors=16, bits=4),
    "png of 16-bit RGB": partial(by_opencv, ".png", WIDE[..., :3]),
    "png of 16-bit RGBA": partial(by_opencv, ".png", WIDE),
    "png with EXIF last": with_exif_last,
    "webp lossless": partial(by_pillow, "webp", "RGBA", lossless=True),
    "tiff of 16-bit RGB": partial(by_opencv, ".tiff", WIDE[..., :3]),
    "tiff of 16-bit RGBA": partial(by_tifffile, WIDE, photometric="rgb"),
    "tiff in tiles": partial(by_tifffile, RGBA, photometric="rgb", tile=(16, 32)),
    "tiff in planes": partial(by_tifffile, PLANES, photometric="rgb", planarconfig="separate"),
    "tiff premultiplied": partial(by_tifffile, RGBA, photometric="rgb", extrasamples=[1]),
    "tiff with a spare sample": partial(by_tifffile, RGBA, photometric="rgb", extrasamples=[0]),
    "tiff with white at 0": partial(by_tifffile, RGBA[..., 0], photometric="miniswhite"),
    "tiff big-endian": partial(by_tifffile, WIDE[..., :3], photometric="rgb", byteorder=">"),
    "tiff as BigTIFF": partial(by_tifffile, RGBA[..., :3], photometric="rgb", bigtiff=True),
    "tiff as a fax": partial(by_pillow, "tiff", "1", compression="group4"),
    "bmp with masks": partial(by_opencv, ".bmp", RGBA),
    "bmp top-down": top_down,
    "gif not interlaced": partial(by_pillow, "gif", "P", interlace=False),
    "gif with a clear index": partial(by_pillow, "gif", "P", transparency=3, background=5),
    "gif in a larger screen": in_a_larger_screen,
    "gif clear in a larger screen": partial(in_a_larger_screen, transparency=3),
}


@pytest.fixture(params=FILES)
def data(request):
    return FILES[request.param]()


def test_pillow(data):
    assert np.array_equal(tc.read_image(data), Image.open(io.BytesIO(data)).convert("RGB"))


def test_pillow_upright_on_a_background(data):
    image = ImageOps.exif_transpose(Image.open(io.BytesIO(data)))
    behind = Image.new("RGBA", image.size, (10, 200, 90))
    expected = Image.alpha_composite(behind, image.convert("RGBA")).convert("RGB")
    assert np.array_equal(tc.read_image(data, upright=True, background=(10, 200, 90)), expected)


def test_opencv(data):
    expected = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR)
    assert np.array_equal(tc.read_image(data, reader="opencv"), expected)


def test_a_file_that_is_cut_short_is_refused(data):
    for share in 0.02, 0.3:
        with pytest.raises(tc.ReadError, match=r"images\[0\]: bad "):
            tc.read_image(data[: max(int(len(data) * share), 12)])


def test_photos(photos):
    for path, rgb, bgr in zip(
        photos, tc.read_image(photos), tc.read_image(photos, "opencv"), strict=True
    ):
        assert np.array_equal(rgb, Image.open(path).convert("RGB"))
        assert np.array_equal(bgr, cv2.imread(str(path)))
