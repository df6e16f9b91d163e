"""Plans: from frames to a model's input."""

from collections.abc import Sequence
from typing import Any, Literal, Self, TypedDict, Unpack, overload

import numpy as np

from twincv import _arrays, _configs, _core, _files, _pillow, _positions
from twincv._configs import Config
from twincv._files import OnError
from twincv._inputs import Inputs
from twincv._options import (
    ExplicitFit,
    Fit,
    Geometry,
    Names,
    Normalization,
    Placement,
    Quantization,
    Rect,
    Size,
    Values,
)
from twincv._warnings import BT601, LIMITED, OPENCV, warn

_UNCHANGED = ExplicitFit()
_PLAIN = Normalization()


class _CallOptions(TypedDict, total=False):
    matrix: Names
    range: Names
    converter: Names
    geometries: Sequence[Fit | Geometry] | None
    reader: str | None
    upright: bool | None
    max_pixels: int | None
    on_error: OnError
    hardware: bool
    out: Any
    stream: Any
    backend: str | None
    device: Any


class Preprocess:
    """Converts, crops, resizes, pads and normalises a batch in one pass.

    A plan is immutable, can be shared between threads, and pickles.

    Args:
        fit: How an image is resized, cropped and padded.
        source: The part of each image to use, as (x, y, width, height).
        interpolation: As for `resize`.
        channels: The tensor's: "rgb", "bgr" or "gray".
        fill: What pads.
        fill_mode: Whether `fill` is a "pixel", which is normalised like any other, or an "output".
        normalization: By default, none.
        dtype: The tensor's.
        layout: "nchw" or "nhwc".
        canvas: The tensor's (width, height). By default it is that of the batch's largest outputs.
        background: The RGB colour that 8-bit images with transparency are blended onto. By default,
            alpha is dropped.
        input_order: "bgr" or "rgb": that of arrays for which a call names no format.
        input_dtype: The type that the normalisation is meant for. Arrays of another give a warning.
            With "uint8", as in the presets, Pillow images of wider modes are converted to RGB.
        pad_to_multiple: If above 0, outputs are padded on the right and below to multiples of it.
        resize_on: What a "torch_float" interpolation resizes: the "pixels", whose type the result
            is rounded to, or their "floats", or those "scaled" by the normalisation's first step,
            or "normalized".
        table: In place of the normalisation of 8-bit images, the result for each pixel value:
            (256,), or (channels, 256).
        quantization: For 8-bit images and a tensor of integers.
    """

    def __init__(
        self,
        fit: Fit = _UNCHANGED,
        *,
        source: Rect | None = None,
        interpolation: str = "linear",
        channels: str = "rgb",
        fill: Values = 0,
        fill_mode: str = "pixel",
        normalization: Normalization = _PLAIN,
        dtype: Any = "float32",
        layout: str = "nchw",
        canvas: int | Size | None = None,
        background: tuple[int, int, int] | None = None,
        input_order: str = "bgr",
        input_dtype: Any = None,
        pad_to_multiple: int = 0,
        resize_on: str = "pixels",
        table: Any = None,
        quantization: Quantization | None = None,
    ) -> None:
        if table is not None:
            table = np.asarray(_arrays.to_numpy("table", table))
            if table.size == 0 or (table.shape[-1:] != (256,) and table.ndim != 1):
                raise ValueError(
                    f"table has shape {table.shape}; expected (256,) or (channels, 256)"
                )
            table = table.ravel().tolist()
        self._plan = _core.Plan(locals())
        self._inputs = Inputs(self.options, background)
        self._watches_pillow = False

    @classmethod
    def _preset(
        cls, arguments: dict[str, Any], changes: dict[str, Any], pillow: Any = None
    ) -> Self:
        if "normalization" in changes:  # It may be meant for another type.
            arguments["input_dtype"] = None
        plan = cls(**arguments | changes)
        name = arguments["interpolation"]
        is_filtered = name.startswith("pillow_") and name != "pillow_nearest"
        plan._watches_pillow = is_filtered and pillow is None and "interpolation" not in changes
        return plan

    @classmethod
    def ultralytics(
        cls,
        size: int | Size = 640,
        *,
        stride: int = 0,
        mode: str = "predict",
        like: str = "cpu",
        **changes: Any,
    ) -> Self:
        """Ultralytics' LetterBox and division by 255, for BGR arrays.

        Args:
            stride: 32 gives its ``rect=True``, for frames of one size.
            mode: "predict", or "val" for its dataset loader, which rounds the resized sides up.
            like: Where Ultralytics divides: on the "cpu", or on "cuda", where PyTorch multiplies by
                1 / 255. It does not choose where twincv runs.
            changes: Arguments of the constructor, such as ``dtype="float16"``.
        """
        return cls._preset(_core.ultralytics(size, stride, mode, like), changes)

    @classmethod
    def torchvision(
        cls,
        resize: int | Sequence[int] = 256,
        crop: int | Sequence[int] = 224,
        *,
        interpolation: Any = "bilinear",
        mean: Values | None = None,
        std: Values | None = None,
        version: int | str = "v1",
        tensors: bool = False,
        pillow: int | None = None,
        **changes: Any,
    ) -> Self:
        """torchvision's Resize, CenterCrop, conversion to float and Normalize, for RGB arrays.

        "v1" gives its bytes on Pillow images, and "v2" those of ``transforms.v2`` on uint8 tensors.
        With `tensors`, "v1" gives its bytes on uint8 tensors, as ``weights.transforms()`` does.
        `mean` and `std` are ImageNet's by default. `interpolation` may be an InterpolationMode.

        `pillow` is the major version whose bytes to give, 12 or 13. Without it they are 12's, and
        where Pillow 13 is installed a call warns of an image on which the two differ.
        """
        preset = _core.torchvision(resize, crop, interpolation, mean, std, version, tensors, pillow)
        return cls._preset(preset, changes, pillow)

    @classmethod
    def timm(
        cls, config: Config, *, test: bool | None = None, pillow: int | None = None, **changes: Any
    ) -> Self:
        """timm's evaluation transform, for RGB arrays.

        `config` is a model's config.json, its folder, or ``model.pretrained_cfg``. With `test`, its
        test_input_size and test_crop_pct count, as when timm validates; if it has them, leaving
        `test` out gives a warning. `pillow` is as for `torchvision`.
        """
        return cls._preset(_core.timm(_configs.timm(config), test, pillow), changes, pillow)

    @classmethod
    def huggingface(
        cls,
        config: Config,
        processor: str = "torchvision",
        *,
        pillow: int | None = None,
        **changes: Any,
    ) -> Self:
        """An image processor of transformers, for RGB arrays: ViT, CLIP, DINOv2, ConvNeXt or DETR.

        `twincv.ImageProcessor` has these and the others, with transformers' own interface.

        `config` is a model's folder, its processor_config.json or preprocessor_config.json, or
        their settings. transformers has two pipelines with different bytes: `processor` is
        "torchvision", its default, or "pillow", for which `pillow` is as for the preset
        `torchvision`. A setting that cannot be reproduced raises a ValueError that names it.
        """
        preset = _core.huggingface(_configs.huggingface(config), processor, pillow)
        return cls._preset(preset, changes, pillow)

    @property
    def options(self) -> dict[str, Any]:
        """The constructor's arguments."""
        return self._plan.arguments()

    @overload
    def __call__(
        self,
        images: Any,
        format: str | None = None,
        *,
        return_mask: Literal[True],
        **options: Unpack[_CallOptions],
    ) -> tuple[Any, list[Placement], Any]: ...

    @overload
    def __call__(
        self,
        images: Any,
        format: str | None = None,
        *,
        return_mask: Literal[False] = False,
        **options: Unpack[_CallOptions],
    ) -> tuple[Any, list[Placement]]: ...

    @overload
    def __call__(
        self,
        images: Any,
        format: str | None = None,
        *,
        return_mask: bool,
        **options: Unpack[_CallOptions],
    ) -> tuple[Any, ...]: ...

    def __call__(
        self,
        images: Any,
        format: str | None = None,
        *,
        matrix: Names = BT601,
        range: Names = LIMITED,
        converter: Names = OPENCV,
        return_mask: bool = False,
        geometries: Sequence[Fit | Geometry] | None = None,
        reader: str | None = None,
        upright: bool | None = None,
        max_pixels: int | None = None,
        on_error: OnError = None,
        hardware: bool = True,
        out: Any = None,
        stream: Any = None,
        backend: str | None = None,
        device: Any = None,
    ) -> Any:
        """Returns the tensor, which has a batch axis even for one image, and each one's placement.

        `images` is (H, W), (H, W, C), (N, H, W, C) or a list of images of any sizes. A YUV frame is
        (H * 3 / 2, W) or a tuple of planes. Without a `format`, an array is grey or in the plan's
        `input_order`, with or without alpha, and a Pillow image is what its mode says. `format`,
        `matrix`, `range` and `converter` are as for `convert_color`; a (3, H, W) tensor is
        "rgb_planar". A PyAV frame brings its own.

        An image may also be a file, as for `read_image`, whose options these are too. By default
        the `reader` is "opencv" if the plan's `input_order` is "bgr", and otherwise "pillow". With
        `on_error`, a bad file gets a slot of padding and an empty placement.

        With `return_mask` there is a third result: (N, H, W) of uint8, 1 for an image's pixels and
        0 for padding. `geometries` gives each image a fit or a `Geometry` of its own.
        """
        encoding, where = (matrix, range, converter), (out, stream, backend, device)
        if type(images) in self._inputs.plain_types:
            frames = images, format, encoding
            results = _core.run(self._plan, frames, geometries, bool(return_mask), *where)
        elif not _files.has_files(images):
            frames = *self._inputs.prepare(images, format, *where), encoding
            results = _core.run(self._plan, frames, geometries, bool(return_mask), *where)
        elif geometries is not None:
            raise TypeError("geometries is given for files; expected arrays, as from read_image")
        else:
            listed = images if isinstance(images, list | tuple) else [images]
            frames = (
                *self._inputs.prepare(list(map(_files.entry, listed)), format, *where),
                encoding,
            )
            reading = self._inputs.reading(reader, upright, max_pixels, on_error, hardware)
            results = _core.run_on_files(self._plan, frames, reading, bool(return_mask), *where)
        if self._watches_pillow:
            self._review_pillow(results[1])
        return results

    def warp_affine(
        self,
        images: Any,
        matrices: Any,
        size: int | Size | None = None,
        *,
        inverse: bool = False,
        border: str = "constant",
        format: str | None = None,
        matrix: Names = BT601,
        range: Names = LIMITED,
        converter: Names = OPENCV,
        out: Any = None,
        stream: Any = None,
        backend: str | None = None,
        device: Any = None,
    ) -> Any:
        """`twincv.warp_affine` in place of the plan's fit. Returns the tensor.

        The plan gives the interpolation, the border's value and, by default, the size. `format` and
        the arguments after it are those of a call, so `matrix` is the YUV matrix.
        """
        where = out, stream, backend, device
        frames = *self._inputs.decode(images, format, *where), (matrix, range, converter)
        positions = _positions.matrices(matrices, False, inverse)
        return _core.warp_to_tensor(self._plan, frames, positions, size, border, *where)

    def warp_perspective(
        self,
        images: Any,
        matrices: Any,
        size: int | Size | None = None,
        *,
        inverse: bool = False,
        border: str = "constant",
        format: str | None = None,
        matrix: Names = BT601,
        range: Names = LIMITED,
        converter: Names = OPENCV,
        out: Any = None,
        stream: Any = None,
        backend: str | None = None,
        device: Any = None,
    ) -> Any:
        """The same for `twincv.warp_perspective`."""
        where = out, stream, backend, device
        frames = *self._inputs.decode(images, format, *where), (matrix, range, converter)
        positions = _positions.matrices(matrices, True, inverse)
        return _core.warp_to_tensor(self._plan, frames, positions, size, border, *where)

    def remap(
        self,
        images: Any,
        map: Any,
        size: int | Size | None = None,
        *,
        map_kind: str = "absolute",
        map_interpolation: str = "nearest",
        align_corners: bool = False,
        border: str = "constant",
        format: str | None = None,
        matrix: Names = BT601,
        range: Names = LIMITED,
        converter: Names = OPENCV,
        out: Any = None,
        stream: Any = None,
        backend: str | None = None,
        device: Any = None,
    ) -> Any:
        """The same for `twincv.remap`. If the plan has no size, the map's is the default."""
        where = out, stream, backend, device
        frames = *self._inputs.decode(images, format, *where), (matrix, range, converter)
        positions = _positions.maps(map, map_kind, map_interpolation, align_corners)
        return _core.warp_to_tensor(self._plan, frames, positions, size, border, *where)

    def crop(
        self,
        frames: Any,
        boxes: Any,
        indices: Any = None,
        *,
        return_placements: bool = False,
        counts: Any = None,
        size: int | Size | None = None,
        format: str | None = None,
        matrix: Names = BT601,
        range: Names = LIMITED,
        converter: Names = OPENCV,
        out: Any = None,
        stream: Any = None,
        backend: str | None = None,
        device: Any = None,
    ) -> Any:
        """A tensor with an image for each box: what a call gives for that slice of its frame.

        `boxes` is (N, 4) of x1, y1, x2, y2, with their frames in `indices` if there are several, or
        (frames, N, 4), or a list with an (N, 4) for each frame. They are truncated and clipped. A
        box without a pixel gives the fill value if it lies inside its frame, as those that `detect`
        has clipped to nothing do. Otherwise it is an error.

        Boxes on a GPU are read there, with no wait. For those, or with `counts`, an invalid box
        gives the fill value. `counts` says how many are in use, for each frame if `boxes` has that
        axis; the other slots of `out` stay untouched, and those of a new tensor are 0.

        `size` is the tensor's, if the plan has none. `return_placements` adds a second result, for
        boxes on the host without `counts`. The other arguments are those of a call.
        """
        where = out, stream, backend, device
        frames, format = self._inputs.decode(frames, format, *where)
        crops = _positions.crops("boxes", boxes, indices, counts, frames, stream)
        if return_placements and crops.indirect:
            raise ValueError("return_placements needs boxes on the host, and no counts")
        arguments = (
            (frames, format, (matrix, range, converter)),
            crops,
            size,
            False,
            "constant",
            False,
        )
        tensor, placements = _core.crop(self._plan, *arguments, *where)
        if self._watches_pillow and placements:
            self._review_pillow(placements)
        return (tensor, placements) if return_placements else tensor

    def crop_affine(
        self,
        frames: Any,
        matrices: Any,
        indices: Any = None,
        *,
        border: str = "constant",
        inverse: bool = False,
        counts: Any = None,
        size: int | Size | None = None,
        format: str | None = None,
        matrix: Names = BT601,
        range: Names = LIMITED,
        converter: Names = OPENCV,
        out: Any = None,
        stream: Any = None,
        backend: str | None = None,
        device: Any = None,
    ) -> Any:
        """`crop` with a 2x3 matrix in place of each box, which gives what `warp_affine` does."""
        where = out, stream, backend, device
        frames, format = self._inputs.decode(frames, format, *where)
        crops = _positions.crops("matrices", matrices, indices, counts, frames, stream)
        arguments = (
            (frames, format, (matrix, range, converter)),
            crops,
            size,
            True,
            border,
            bool(inverse),
        )
        return _core.crop(self._plan, *arguments, *where)[0]

    def _review_pillow(self, placements: list[Placement]) -> None:
        if _pillow.installed_version() >= 13 and _core.pillow_versions_differ(placements):
            warn(
                "Pillow 13 is installed, and resizes an image of this shape to other bytes than "
                "Pillow 12, which the preset follows. Give it pillow=12 or pillow=13, as the model "
                "was trained"
            )

    def __getstate__(self) -> dict[str, Any]:
        return self.options | ({"watches_pillow": True} if self._watches_pillow else {})

    def __setstate__(self, state: dict[str, Any]) -> None:
        Preprocess.__init__(
            self, **{name: state[name] for name in state if name != "watches_pillow"}
        )
        self._watches_pillow = "watches_pillow" in state

    def __repr__(self) -> str:
        arguments = ", ".join(f"{name}={value!r}" for name, value in self.options.items())
        return f"Preprocess({arguments})"
