"""Plans: from frames to a model's input."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, Self, overload

from twincv import _arrays, _core, _positions
from twincv._options import ExplicitFit, Fit, Normalization, Placement, Rect, Size, Values

_UNCHANGED = ExplicitFit()
_PLAIN = Normalization()
_RGB: dict[str, Any] = {"input_order": "rgb"}

Config = str | os.PathLike[str] | Mapping[str, Any]


def _file(config: str | os.PathLike[str], name: str) -> Path:
    return Path(config, name) if Path(config).is_dir() else Path(config)


def _read(config: Config, name: str) -> dict[str, Any]:
    """From the settings themselves, a JSON file, or a folder with one of that name."""
    if isinstance(config, Mapping):
        return dict(config)
    try:
        return {**json.loads(_file(config, name).read_bytes())}
    except (TypeError, ValueError) as error:
        raise ValueError(f"{config} does not hold a JSON object: {error}") from None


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
        background: The RGB colour that Pillow images with transparency are blended onto. By
            default, and for arrays, alpha is dropped.
        input_order: "bgr" or "rgb": that of arrays for which a call names no format.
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
    ) -> None:
        self._background = background
        self._plan = _core.Plan(
            {
                "fit": fit,
                "source": source,
                "interpolation": interpolation,
                "channels": channels,
                "fill": fill,
                "normalization": normalization,
                "dtype": dtype,
                "layout": layout,
                "input_order": input_order,
                "fill_mode": fill_mode,
                "canvas": canvas,
            }
        )

    @classmethod
    def ultralytics(cls, size: int | Size = 640, *, stride: int = 0, **changes: Any) -> Self:
        """Ultralytics' LetterBox and division by 255, for BGR arrays.

        A `stride` of 32 gives its rectangular inference (``auto=True``). `changes` are arguments of
        the constructor, such as ``dtype="float16"``.
        """
        return cls(**_core.ultralytics(size, stride) | changes)

    @classmethod
    def torchvision(
        cls,
        resize: int = 256,
        crop: int = 224,
        *,
        interpolation: str = "bilinear",
        mean: Values | None = None,
        std: Values | None = None,
        version: int | str = "v1",
        **changes: Any,
    ) -> Self:
        """torchvision's Resize, CenterCrop, conversion to float and Normalize, for RGB arrays.

        "v1" gives its bytes on Pillow images, and "v2" those of ``transforms.v2`` on uint8 tensors.
        `mean` and `std` are ImageNet's by default.
        """
        pipeline = {"1": "pillow", "2": "torchvision"}.get(str(version).lower().removeprefix("v"))
        if pipeline is None:
            raise ValueError(f"version is {version!r}; expected v1 or v2")
        preset = _core.torchvision(resize, crop, interpolation, mean, std, pipeline)
        return cls(**preset | _RGB | changes)

    @classmethod
    def timm(cls, config: Config, **changes: Any) -> Self:
        """timm's evaluation transform, for RGB arrays.

        `config` is a model's config.json, its folder, or ``model.pretrained_cfg``.
        """
        return cls(**_core.timm(_read(config, "config.json")) | _RGB | changes)

    @classmethod
    def huggingface(cls, config: Config, processor: str = "torchvision", **changes: Any) -> Self:
        """An image processor of transformers, for RGB arrays: ViT, CLIP, DINOv2, ConvNeXt or DETR.

        `config` is a preprocessor_config.json, its folder, or its settings. transformers has two
        pipelines with different bytes: `processor` is "torchvision", its default, or "pillow". A
        setting that cannot be reproduced raises a ValueError that names it.
        """
        settings = _read(config, "preprocessor_config.json")
        if not isinstance(config, Mapping):
            model = _file(config, "preprocessor_config.json").with_name("config.json")
            if model.is_file():
                settings.setdefault("model_type", _read(model, "").get("model_type"))
        return cls(**_core.huggingface(settings, processor) | _RGB | changes)

    @property
    def options(self) -> dict[str, Any]:
        """The constructor's arguments."""
        return self._plan.arguments() | {"background": self._background}

    @overload
    def __call__(
        self, images: Any, format: str | None = None, *, return_mask: Literal[True], **options: Any
    ) -> tuple[Any, list[Placement], Any]: ...

    @overload
    def __call__(
        self, images: Any, format: str | None = None, **options: Any
    ) -> tuple[Any, list[Placement]]: ...

    def __call__(  # type: ignore[misc]
        self,
        images: Any,
        format: str | None = None,
        *,
        matrix: str = "bt601",
        range: str = "limited",
        return_mask: bool = False,
        out: Any = None,
        stream: Any = None,
        backend: str | None = None,
    ) -> Any:
        """Returns the tensor, which has a batch axis even for one image, and each one's placement.

        `images` is (H, W), (H, W, C), (N, H, W, C) or a list of images of any sizes. A YUV frame is
        (H * 3 / 2, W) or a tuple of planes. Without a `format`, an array is grey or in the plan's
        `input_order`, with or without alpha, and a Pillow image is what its mode says. `format`,
        `matrix` and `range` are as for `convert_color`; a (3, H, W) tensor is "rgb_planar".

        With `return_mask` there is a third result: (N, H, W) of uint8, 1 for an image's pixels and
        0 for padding.
        """
        return self._plan.run(
            *self._read(images, format, matrix, range), bool(return_mask), out, stream, backend
        )

    def warp_affine(
        self,
        images: Any,
        matrices: Any,
        size: int | Size | None = None,
        *,
        inverse: bool = False,
        **options: Any,
    ) -> Any:
        """`twincv.warp_affine` in place of the plan's fit. Returns the tensor.

        The plan gives the interpolation, the border's value and, by default, the size. `options`
        are `border` and those of a call: `format`, `matrix`, `range`, `out`, `stream`, `backend`.
        """
        return self._warp(images, _positions.matrices(matrices, False, inverse), size, **options)

    def warp_perspective(
        self,
        images: Any,
        matrices: Any,
        size: int | Size | None = None,
        *,
        inverse: bool = False,
        **options: Any,
    ) -> Any:
        """The same for `twincv.warp_perspective`."""
        return self._warp(images, _positions.matrices(matrices, True, inverse), size, **options)

    def remap(
        self,
        images: Any,
        map: Any,
        size: int | Size | None = None,
        *,
        map_kind: str = "absolute",
        map_interpolation: str = "nearest",
        align_corners: bool = False,
        **options: Any,
    ) -> Any:
        """The same for `twincv.remap`. If the plan has no size, the map's is the default."""
        maps = _positions.maps(map, map_kind, map_interpolation, align_corners)
        return self._warp(images, maps, size, **options)

    def crop(
        self,
        frames: Any,
        boxes: Any,
        indices: Any = None,
        *,
        return_placements: bool = False,
        **options: Any,
    ) -> Any:
        """A tensor with an image for each box: what a call gives for that slice of its frame.

        `boxes` is (N, 4) of x1, y1, x2, y2, with their frames in `indices` if there are several, or
        (frames, N, 4). They are truncated and clipped, and a box without a pixel is an error.

        Boxes on a GPU are read there, with no wait. For those, or with `counts`, an invalid box
        gives the fill value. `counts` says how many are in use, for each frame if `boxes` has that
        axis; the other slots of `out` stay untouched, and those of a new tensor are 0.

        `options` are `counts`, `size` and those of a call. `return_placements` adds a second
        result, for boxes on the host without `counts`.
        """
        return self._crop(
            "boxes", frames, boxes, indices, None, False, return_placements, **options
        )

    def crop_affine(
        self,
        frames: Any,
        matrices: Any,
        indices: Any = None,
        *,
        border: str = "constant",
        inverse: bool = False,
        **options: Any,
    ) -> Any:
        """`crop` with a 2x3 matrix in place of each box, which gives what `warp_affine` does."""
        if not isinstance(border, str):
            raise TypeError(f"border is {border!r}; expected a name, as a string")
        return self._crop("matrices", frames, matrices, indices, border, inverse, False, **options)

    def _read(self, images: Any, format: str | None, matrix: str, range: str) -> tuple[Any, ...]:
        if self._background is not None:
            images = _arrays.flatten(images, self._background)
        return images, format, matrix, range

    def _warp(
        self,
        images: Any,
        positions: Any,
        size: int | Size | None,
        *,
        border: str = "constant",
        format: str | None = None,
        matrix: str = "bt601",
        range: str = "limited",
        out: Any = None,
        stream: Any = None,
        backend: str | None = None,
    ) -> Any:
        images = self._read(images, format, matrix, range)
        return _core.warp_to_tensor(
            self._plan, images, positions, size, border, out, stream, backend
        )

    def _crop(
        self,
        name: str,
        frames: Any,
        shapes: Any,
        indices: Any,
        border: str | None,
        inverse: bool,
        placed: bool,
        /,
        *,
        counts: Any = None,
        size: int | Size | None = None,
        format: str | None = None,
        matrix: str = "bt601",
        range: str = "limited",
        out: Any = None,
        stream: Any = None,
        backend: str | None = None,
    ) -> Any:
        crops = _positions.crops(name, shapes, indices, counts, stream)
        if placed and crops.indirect:
            raise ValueError("return_placements needs boxes on the host, and no counts")
        arguments = self._read(frames, format, matrix, range), crops, size, border, bool(inverse)
        results = _core.crop(self._plan, *arguments, out, stream, backend)
        return results if placed else results[0]

    def __getstate__(self) -> dict[str, Any]:
        return self.options

    def __setstate__(self, options: dict[str, Any]) -> None:
        Preprocess.__init__(self, **options)

    def __repr__(self) -> str:
        arguments = ", ".join(f"{name}={value!r}" for name, value in self.options.items())
        return f"Preprocess({arguments})"
