"""What a plan does to its images before the extension sees them."""

from typing import Any

import numpy as np

from twincv import _arrays, _core, _files, _pillow
from twincv._frameworks import dtype_name, framework_of, is_instance
from twincv._operations import convert_color
from twincv._warnings import warn

_OPAQUE_FORMATS = {"rgba": "rgb", "bgra": "bgr", "gray_alpha": "rgb"}


class Inputs:
    """In its methods, `where` is a call's out, stream, backend and device."""

    def __init__(self, options: dict[str, Any], background: Any) -> None:
        self._background = background
        self._takes_bytes = options["input_dtype"] == "uint8"
        self._order = options["input_order"]
        # Arrays that have been seen to need nothing. For them, a call skips `prepare`.
        self.plain_types: set[type] = set()

    def same_as(self, other: "Inputs") -> bool:
        return self._order == other._order and np.array_equal(self._background, other._background)

    def reading(self, reader: str | None, upright: bool | None, *others: Any) -> _files.Reading:
        own = "opencv" if self._order == "bgr" else "pillow"
        background = None if self._background is None else self._background[:3]
        return _files.reading(own if reader is None else reader, upright, background, *others)

    def decode(self, images: Any, format: str | None, *where: Any) -> tuple[Any, str | None]:
        """`prepare`, for calls that need whole frames of any files."""
        if type(images) in self.plain_types:
            return images, format
        if not _files.has_files(images):
            return self.prepare(images, format, *where)
        if format is not None:
            raise ValueError(f"format is {format!r}; expected None for files")
        entries = list(map(_files.entry, images if isinstance(images, list | tuple) else [images]))
        if not all(map(_files.is_file, entries)):
            raise TypeError("the frames are files and arrays; expected one kind (see read_image)")
        _, stream, backend, device = where
        on_gpu = device is not None or str(backend).lower() == "cuda"
        options = self.reading(None, None), stream if on_gpu else None, backend, device
        return _core.read_files(entries, *options), None

    def prepare(self, images: Any, format: str | None, *where: Any) -> tuple[Any, str | None]:
        """Readies Pillow images, and blends alpha."""
        if self._background is None and not _pillow.has_images(images):
            if isinstance(images, np.ndarray) or framework_of(images):
                self.plain_types.add(type(images))
            return images, format
        source = self._order + "a" if format is None else str(format).lower()
        blends = self._background is not None and source in _OPAQUE_FORMATS

        def prepare(image: Any) -> Any:
            if _pillow.is_image(image):
                return _pillow.for_plan(image, self._background, self._takes_bytes)
            if not blends or _files.is_file(image):
                return image
            if is_instance(image, "av", "VideoFrame"):
                has_alpha = image.format.name in ("rgba", "bgra", "ya8")
                return self._blend(image, None, self._order) if has_alpha else image
            shape = getattr(image, "shape", None) or _arrays.describe("images", image, False)[4]
            if format is None and (len(shape) < 3 or shape[-1] != 4):
                return image
            if dtype_name(getattr(image, "dtype", "uint8")) != "uint8":
                warn(
                    "only uint8 is blended onto the background, so alpha is dropped. "
                    "Convert the images, or give background=None"
                )
                return image[..., [0, 0, 0]] if source == "gray_alpha" else image[..., :3]
            out, stream, backend, device = where
            stream = _arrays.stream_for(image, stream, backend, device, out)
            return self._blend(image, source, _OPAQUE_FORMATS[source], stream, backend)

        listed = isinstance(images, list | tuple)
        images = (
            (tuple if isinstance(images, tuple) else list)(map(prepare, images))
            if listed
            else prepare(images)
        )
        return images, _OPAQUE_FORMATS[source] if blends and format is not None else format

    def _blend(
        self, image: Any, source: str | None, to: str, stream: Any = None, backend: Any = None
    ) -> Any:
        background = self._background[:3]
        return convert_color(
            image, source, to, background=background, stream=stream, backend=backend
        )
