"""Plans: from frames to a model's input."""

from typing import Any, Self

from twincv import _core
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
            }
        )

    @classmethod
    def ultralytics(cls, size: int | Size = 640, *, stride: int = 0, **changes: Any) -> Self:
        """Ultralytics' LetterBox and division by 255, for BGR arrays.

        A `stride` of 32 gives its rectangular inference (``auto=True``). `changes` are arguments of
        the constructor, such as ``dtype="float16"``.
        """
        return cls(**_core.ultralytics(size, stride) | changes)

    @property
    def options(self) -> dict[str, Any]:
        """The constructor's arguments."""
        return self._plan.arguments()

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
        return self._plan.run(images, format, out, stream, backend)

    def __getstate__(self) -> dict[str, Any]:
        return self.options

    def __setstate__(self, options: dict[str, Any]) -> None:
        Preprocess.__init__(self, **options)

    def __repr__(self) -> str:
        arguments = ", ".join(f"{name}={value!r}" for name, value in self.options.items())
        return f"Preprocess({arguments})"
