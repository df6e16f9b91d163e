"""Plans: from frames to a model's input."""

from typing import Any, Self

from twincv import _arguments, _core, _images, _options
from twincv._call import Call
from twincv._options import ExplicitFit, Fit, Normalization, Placement, Rect, Size, Values

_UNCHANGED = ExplicitFit()
_PLAIN = Normalization()


class Preprocess:
    """Converts, crops, resizes, pads and normalises a batch in one pass.

    A plan is immutable, can be shared between threads, and pickles.

    Args:
        fit: How an image is resized, cropped and padded.
        source: The part of each image to use, as (x, y, width, height).
        interpolation: As for `resize`.
        channels: The tensor's: "rgb", "bgr" or "gray".
        fill: The pixel that pads, which is normalised like any other.
        normalization: By default, none.
        dtype: The tensor's.
        layout: "nchw" or "nhwc".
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
        normalization: Normalization = _PLAIN,
        dtype: Any = "float32",
        layout: str = "nchw",
        input_order: str = "bgr",
    ) -> None:
        self._options: dict[str, Any] = {
            "fit": fit,
            "source": _arguments.rect("source", source),
            "interpolation": _arguments.usual_name("interpolation", interpolation),
            "channels": _arguments.usual_name("format", channels),
            "fill": _arguments.channel_values("fill", fill),
            "normalization": normalization,
            "dtype": _arguments.dtype_name(dtype),
            "layout": _arguments.usual_name("layout", layout),
            "input_order": _arguments.text("input_order", input_order).lower(),
        }
        if self._options["input_order"] not in ("bgr", "rgb"):
            raise ValueError(f"input_order is {input_order!r}; expected bgr or rgb")
        lowered = {
            "fit": _options.lower_fit(fit),
            "normalization": _options.lower_normalization(normalization),
        }
        self._plan = _core.Plan(self._options | lowered)

    @classmethod
    def _from_preset(cls, preset: dict[str, Any], changes: dict[str, Any]) -> Self:
        kind, *fields = preset["fit"]
        preset["fit"] = _options.FITS[kind](*fields)
        preset["normalization"] = Normalization(**preset["normalization"])
        return cls(**(preset | changes))

    @classmethod
    def ultralytics(cls, size: int | Size = 640, *, stride: int = 0, **changes: Any) -> Self:
        """Ultralytics' LetterBox and division by 255, for BGR arrays.

        A `stride` of 32 gives its rectangular inference (``auto=True``). `changes` are arguments of
        the constructor, such as ``dtype="float16"``.
        """
        size = _arguments.side_or_size("size", size)
        return cls._from_preset(
            _core.ultralytics(size, _arguments.integer("stride", stride)), changes
        )

    @property
    def options(self) -> dict[str, Any]:
        """The constructor's arguments."""
        return dict(self._options)

    def __call__(
        self,
        images: Any,
        format: str | None = None,
        *,
        out: Any = None,
        stream: Any = None,
        backend: str | None = None,
    ) -> tuple[Any, list[Placement]]:
        """Returns the tensor, which has a batch axis even for one image, and each one's placement.

        `images` is (H, W), (H, W, C), (N, H, W, C) or a list of images of any sizes. A YUV frame is
        (H * 3 / 2, W) or a tuple of planes. Without a `format`, an array is grey or in the plan's
        `input_order`, with or without alpha, and a Pillow image is what its mode says.
        """
        options = self._options
        if format is not None:
            format = _arguments.usual_name("format", format)
        sources, _ = _images.parse("images", images, format, options["input_order"])
        with Call(_images.arrays_of(sources), backend, stream) as call:
            batch = _images.inputs(call, sources)
            layout = options["layout"]
            shape = self._plan.output_shape(batch)
            array, result = call.output(out, shape, options["dtype"], 1 if layout == "nchw" else 2)
            placements = self._plan.run(call.context, batch, _images.tensor(array, layout))
        return result, [Placement(*fields) for fields in placements]

    def __getstate__(self) -> dict[str, Any]:
        return self._options

    def __setstate__(self, options: dict[str, Any]) -> None:
        Preprocess.__init__(self, **options)

    def __repr__(self) -> str:
        arguments = ", ".join(f"{name}={value!r}" for name, value in self._options.items())
        return f"Preprocess({arguments})"
