"""Plans: from frames to a model's input."""

from collections.abc import Sequence
from typing import Any, Literal, TypedDict, Unpack, overload

import numpy as np

from twincv import _arrays, _core, _files, _plan_files, _positions, _tracing
from twincv._crops import Crops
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
from twincv._plan_files import FileName
from twincv._presets import Presets
from twincv._warnings import BT601, LIMITED, OPENCV

_UNCHANGED = ExplicitFit()
_PLAIN = Normalization()


def _mean_planes(image: Any, channels: str, canvas: Any) -> tuple[Any, Size]:
    given = np.asarray(_arrays.to_numpy("mean_image", image))
    count = 1 if str(channels).lower() == "gray" else 3
    planes = given[None] if given.ndim == 2 else given
    if planes.ndim == 3 and planes.shape[0] != count:
        planes = planes.transpose(2, 0, 1)
    size = planes.shape[:0:-1]
    if planes.ndim != 3 or planes.shape[0] != count or planes.size == 0:
        raise ValueError(f"mean_image has shape {given.shape}; expected (H, W, {count})")
    if canvas is not None and not np.all(np.equal(canvas, size)):
        raise ValueError(f"canvas is {canvas}; expected that of the mean_image, which is {size}")
    planes = np.array(planes, np.float32, order="C")
    planes.flags.writeable = False
    return planes, (size[0], size[1])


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


class Preprocess(Presets, Crops):
    """Converts, crops, resizes, pads and normalises a batch in one pass.

    A plan is immutable, can be shared between threads, pickles, and compares by value.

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
        mean_image: In place of the normalisation's mean, for 8-bit images and a tensor of floats:
            (H, W, channels) or (channels, H, W), in the tensor's order. It gives the canvas.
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
        mean_image: Any = None,
    ) -> None:
        if mean_image is not None:
            mean_image, canvas = _mean_planes(mean_image, channels, canvas)
        if table is not None:
            table = np.asarray(_arrays.to_numpy("table", table))
            if table.size == 0 or (table.shape[-1:] != (256,) and table.ndim != 1):
                raise ValueError(
                    f"table has shape {table.shape}; expected (256,) or (channels, 256)"
                )
            table = table.ravel().tolist()
        self._plan = _core.Plan(locals())
        self._inputs = Inputs(self.options, background)
        self._key = _tracing.register(self)

    @property
    def options(self) -> dict[str, Any]:
        """The constructor's arguments."""
        return self._plan.arguments()

    def save(self, path: FileName) -> None:
        """Writes a plan file, which appears whole or not at all."""
        _plan_files.save_plan(self._plan, path)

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
        if type(images) is not np.ndarray and _tracing.is_traced(images) and not return_mask:
            traced = _tracing.calls().preprocess(
                self._key, images, format, encoding, geometries, *where
            )
            if traced is not None:
                return traced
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

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Preprocess):
            return NotImplemented
        return self._inputs.same_as(other._inputs) and self._plan.equals(other._plan)

    def __hash__(self) -> int:
        options = self.options
        return hash((options["fit"], options["interpolation"], options["dtype"]))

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
