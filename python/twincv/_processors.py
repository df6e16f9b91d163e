"""Drop-ins for the image and video processors of transformers."""

from functools import partial
from typing import Any

from twincv import _core, _features, _post_process, _samples
from twincv._clips import Clips
from twincv._frameworks import framework_of
from twincv._options import Names
from twincv._samples import Reader
from twincv._settings import Settings
from twincv._warnings import BT601, LIMITED, OPENCV


class _Processor(Settings):
    def measure(self, sizes: Any, **settings: Any) -> dict[str, Any]:
        """What a call would return for images of these sizes, without any pixels.

        `sizes` is a (width, height), a list of them, or a list of such lists for samples or for the
        frames that are taken of videos. Grids and counts come as NumPy arrays or numbers. In the
        place of pixels and masks come their shapes.
        """
        listed = [sizes] if len(sizes) > 0 and not hasattr(sizes[0], "__len__") else list(sizes)
        is_nested = any(len(each) == 0 or hasattr(each[0], "__len__") for each in listed)
        processor = self._changed(settings) if settings else self._processor
        features = _core.measure(processor, listed if is_nested else [listed], is_nested)
        return _features.finish(features, None, None)

    def _reader(self, settings: dict[str, Any], format: str | None, stream: Any) -> Reader:
        own = self._settings | settings if settings else self._settings
        return Reader(
            self._name,
            self._on_pillow,
            own["do_convert_rgb"],
            own["input_data_format"],
            format,
            stream,
        )

    def _run(
        self, settings: dict[str, Any], groups: Any, encoding: Any, return_tensors: Any, *where: Any
    ) -> Any:
        torch = _features.torch_for(return_tensors, not self._on_pillow)
        processor = self._changed(settings) if settings else self._processor
        features = _core.process(processor, *groups, encoding, return_tensors is not None, *where)
        result = _features.container()
        result.data = _features.finish(features, torch, return_tensors)
        return result


class ImageProcessor(_Processor):
    """An image processor of transformers, with the same keys, shapes, types and bytes.

    Its settings are attributes. The common `post_process_` methods for detection, semantic
    segmentation and depth are twincv's. Any other attribute is that of transformers' own class, if
    that is installed. It pickles, and threads can share it.

    Args:
        config: A model's folder, its processor_config.json or preprocessor_config.json, their
            settings, or one of transformers' own processors.
        pipeline: "torchvision" or "pillow". By default it is that of the given processor, or else
            the one that transformers takes.
        pillow: The major version of Pillow whose bytes to give, 12 or 13.
        dtype: "float16", "bfloat16" or "float32", to which pixel values are converted as they are
            written.
        max_bytes: A batch whose results and scratch memory would be more is refused. By default
            8 GiB.
        settings: Those that differ from the config's.
    """

    _KIND = "image"

    def __call__(
        self,
        images: Any,
        *labels: Any,
        return_tensors: str | None = None,
        format: str | None = None,
        matrix: Names = BT601,
        range: Names = LIMITED,
        converter: Names = OPENCV,
        stream: Any = None,
        backend: str | None = None,
        device: Any = None,
        **settings: Any,
    ) -> Any:
        """Takes an image, a list of them, or a list of such lists, and settings for this call.

        An image is a Pillow image, an RGB array with its channels first or last, a PyAV frame, or a
        file's path, URL or bytes. `format` and the three after it are as for `convert_color`, for
        arrays that are not RGB. Pixels and masks come on the images' device, or on `device`.
        """
        if labels and any(each is not None for each in labels):
            raise TypeError(
                "there are labels or other inputs besides the images; expected only images"
            )
        if framework_of(images) is None:
            images = _samples.fetch(
                images, stream=stream if device is not None else None, device=device
            )
        groups = self._reader(settings, format, stream).groups(images)
        result = self._run(
            settings, groups, (matrix, range, converter), return_tensors, stream, backend, device
        )
        return result["pixel_values"] if self._name == "IdeficsImageProcessor" else result

    preprocess = __call__

    def __getattr__(self, name: str) -> Any:
        stock = partial(super().__getattr__, name)
        if name not in _post_process.METHODS:
            return stock()
        own = _post_process.METHODS[name].get(self._name.removesuffix("ImageProcessor"))
        return stock() if own is None else partial(own, stock)

    def fetch_images(self, images: Any) -> Any:
        """Decodes any files among the images, upright, to arrays of the shape (3, H, W)."""
        return _samples.fetch(images)


class VideoProcessor(_Processor):
    """A video processor of transformers. The arguments are those of `ImageProcessor`."""

    _KIND = "video"

    def __call__(
        self,
        videos: Any,
        *,
        video_metadata: Any = None,
        return_tensors: str | None = None,
        format: str | None = None,
        matrix: Names = BT601,
        range: Names = LIMITED,
        converter: Names = OPENCV,
        stream: Any = None,
        backend: str | None = None,
        device: Any = None,
        **settings: Any,
    ) -> Any:
        """Takes a video or a list of them, and settings for this call.

        A video is an array of frames, a list of frames, or a file, which PyAV decodes. Its frames
        are any images that `ImageProcessor` takes.
        """
        own = self._settings | settings
        encoding = matrix, range, converter
        sample = (
            (lambda metadata: self.sample_frames(metadata, **settings))
            if own["do_sample_frames"]
            else None
        )
        frames, metadata = Clips(self._reader(settings, format, stream), encoding, sample).read(
            videos, video_metadata
        )
        result = self._run(
            settings, (frames, True), encoding, return_tensors, stream, backend, device
        )
        if own["return_metadata"]:
            result["video_metadata"] = metadata
        return result

    preprocess = __call__

    def sample_frames(self, metadata: Any, **settings: Any) -> list[int]:
        """The frames to take of a video with this `total_num_frames`, `fps` and `duration`."""
        fields = metadata if isinstance(metadata, dict) else vars(metadata)
        rate, seconds = (
            float(fields[key]) if fields.get(key) else None for key in ("fps", "duration")
        )
        processor = self._changed(settings | {"do_sample_frames": True})
        return list(processor.sample_frames(int(fields["total_num_frames"]), rate, seconds))
