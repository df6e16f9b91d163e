"""Image kernels for inference, with the same bytes on every backend and as in training.

Images are NumPy, PyTorch or CuPy arrays, or Pillow images, and a result is of the input's kind and
on its device. Sizes are ``(width, height)``. Every operation on images takes:

- ``out``: an array to write into and return. It may be on another device than the input.
- ``device``: where a new result goes, such as "cuda" for arrays on the host.
- ``stream``: the CUDA stream to queue on, by default the framework's current one.
- ``backend``: "reference", "cpu" or "cuda", by default where the data lives. Data that lives
  elsewhere is copied there and back.

Bad input raises ``ValueError`` or ``TypeError`` and leaves ``out`` untouched. Input that is
probably a mistake gives an ``InputWarning``.
"""

from twincv._backends import backends, last_kernels, set_threads
from twincv._core import VERSION
from twincv._detect import decode, detect, merge, nms
from twincv._detections import Detections, ImageDetections
from twincv._files import ReadError, read_image
from twincv._from_function import TransformError
from twincv._identify import Identification, identify
from twincv._installed import get_include, get_library
from twincv._masks import instance_masks
from twincv._matrices import (
    affine_from_points,
    alignment_matrices,
    compose_matrices,
    homography_from_points,
    invert_matrix,
    letterbox_matrix,
    quad_matrices,
    rotated_box_matrices,
    rotation_matrix,
    similarity_from_landmarks,
)
from twincv._operations import convert_color, convert_tensor, normalize, resize
from twincv._options import (
    ExplicitFit,
    Geometry,
    Letterbox,
    Normalization,
    Placement,
    Quantization,
    ShortSide,
    ShortSideCrop,
    Stretch,
)
from twincv._preprocess import Preprocess
from twincv._processors import ImageProcessor, VideoProcessor
from twincv._segment import restore, segment
from twincv._verify import VerifyReport, verify
from twincv._warnings import InputWarning
from twincv._warps import remap, warp_affine, warp_perspective

__version__ = VERSION

__all__ = [
    "Detections",
    "ExplicitFit",
    "Geometry",
    "Identification",
    "ImageDetections",
    "ImageProcessor",
    "InputWarning",
    "Letterbox",
    "Normalization",
    "Placement",
    "Preprocess",
    "Quantization",
    "ReadError",
    "ShortSide",
    "ShortSideCrop",
    "Stretch",
    "TransformError",
    "VerifyReport",
    "VideoProcessor",
    "affine_from_points",
    "alignment_matrices",
    "backends",
    "compose_matrices",
    "convert_color",
    "convert_tensor",
    "decode",
    "detect",
    "get_include",
    "get_library",
    "homography_from_points",
    "identify",
    "instance_masks",
    "invert_matrix",
    "last_kernels",
    "letterbox_matrix",
    "merge",
    "nms",
    "normalize",
    "quad_matrices",
    "read_image",
    "remap",
    "resize",
    "restore",
    "rotated_box_matrices",
    "rotation_matrix",
    "segment",
    "set_threads",
    "similarity_from_landmarks",
    "verify",
    "warp_affine",
    "warp_perspective",
]

# Pickles and tracebacks name these by where users find them, so the private modules can move.
for _name in __all__:
    globals()[_name].__module__ = __name__
