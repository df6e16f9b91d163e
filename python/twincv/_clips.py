"""The videos that transformers takes, and the frames that a processor picks from them."""

import sys
from collections.abc import Callable, Iterator, Mapping
from types import SimpleNamespace
from typing import Any

import numpy as np

from twincv import _core, _files, _pillow, _samples
from twincv._samples import Entry, Reader

_FIELDS = (
    "total_num_frames",
    "fps",
    "width",
    "height",
    "duration",
    "video_backend",
    "frames_indices",
)

Sampler = Callable[[Any], list[int]]


def _metadata(**fields: Any) -> Any:
    stock = sys.modules.get("transformers.video_utils")
    return getattr(stock, "VideoMetadata", SimpleNamespace)(**dict.fromkeys(_FIELDS) | fields)


def _listed_metadata(given: Any, count: int) -> list[Any]:
    if given is None:
        return [None] * count
    listed = given if isinstance(given, list | tuple) else [given]
    flat = [each for part in listed for each in (part if isinstance(part, list) else [part])]
    if len(flat) != count:
        raise ValueError(
            f"video_metadata has {len(flat)} entries; expected one for each of {count} videos"
        )
    return [
        _metadata(**each) if isinstance(each, Mapping) and not hasattr(each, "fps") else each
        for each in flat
    ]


class Clips:
    """`sample` takes a video's metadata. It is None where every frame is wanted."""

    def __init__(self, reader: Reader, encoding: tuple[Any, ...], sample: Sampler | None) -> None:
        self._reader, self._encoding, self._sample = reader, encoding, sample

    def read(self, videos: Any, metadata: Any) -> tuple[list[list[Entry]], list[Any]]:
        """The frames that are taken of each video, and its metadata."""
        listed = list(self._split(videos))
        clips = [
            self._decode(video) if _files.is_file(video) else self._pick(video, own)
            for video, own in zip(listed, _listed_metadata(metadata, len(listed)), strict=True)
        ]
        return [frames for frames, _ in clips], [own for _, own in clips]

    def _count(self, value: Any) -> int:
        """The frames in an array or a tuple of planes, or -1 if it is one frame."""
        if self._reader.format is not None:
            return _core.size_of_entry((value, self._reader.format), self._encoding)[0]
        return len(value) if getattr(value, "ndim", 0) > 3 else -1

    def _split(self, videos: Any, depth: int = 0) -> Iterator[Any]:
        """Each is a file, a batch of frames, or a list of frames or of their files."""
        is_list = self._reader.is_list
        if not is_list(videos) and getattr(videos, "ndim", 0) != 5:
            yield videos if _files.is_file(videos) or self._count(videos) >= 0 else [videos]
        elif len(videos) == 0:
            raise ValueError("videos holds an empty list; expected frames")
        elif _files.is_file(videos[0]) and depth > 0:
            yield _samples.fetch(videos)
        elif is_list(videos[0]) or _files.is_file(videos[0]) or self._count(videos[0]) >= 0:
            for each in videos:
                yield from self._split(each, depth + 1)
        else:
            yield videos

    def _entry(self, frame: Any) -> Entry:
        # transformers makes arrays of a video's frames before it blends them.
        if _pillow.is_image(frame) and frame.mode == "RGBA":
            return self._reader._replace(format="rgba").entry(np.asarray(frame))
        return self._reader.entry(frame)

    def _pick(self, video: Any, metadata: Any) -> tuple[list[Entry], Any]:
        is_list = self._reader.is_list(video)
        count = len(video) if is_list else self._count(video)
        if count == 0:
            raise ValueError("a video has no frames; expected at least one")
        if metadata is None:
            _, width, height = _core.size_of_entry(
                self._entry(self._frame(video, 0)), self._encoding
            )
            metadata = _metadata(
                total_num_frames=count,
                width=width,
                height=height,
                frames_indices=list(range(count)),
            )
        if self._sample is None:
            return list(map(self._entry, video if is_list else [video])), metadata
        indices = metadata.frames_indices = self._sample(metadata)
        if max(indices) >= count:
            raise ValueError(
                f"video_metadata counts {metadata.total_num_frames} frames; "
                f"expected the video's {count}, or do_sample_frames=False"
            )
        return [self._entry(self._frame(video, index)) for index in indices], metadata

    def _frame(self, video: Any, index: int) -> Any:
        if isinstance(video, tuple) and not self._reader.is_list(video):
            return tuple(plane[index] for plane in video)
        return video[index]

    def _decode(self, file: Any) -> tuple[list[Entry], Any]:
        import av

        with av.open(_files.as_stream(file)) as container:
            if not container.streams.video:
                raise ValueError("a file has no video stream; expected a video")
            stream = container.streams.video[0]
            count = stream.frames
            if count == 0:  # Matroska and WebM do not say.
                count = sum(packet.size > 0 for packet in container.demux(stream))
                container.seek(0)
            rate = stream.average_rate
            metadata = _metadata(
                total_num_frames=count,
                fps=float(rate) if rate else None,
                duration=float(count / rate) if rate else None,
                width=stream.width,
                height=stream.height,
                video_backend="pyav",
            )
            indices = self._sample(metadata) if self._sample else list(range(count))
            wanted, frames = set(indices), {}
            for index, frame in enumerate(container.decode(stream)):
                if index in wanted:
                    frames[index] = self._reader.entry(frame)
                if len(frames) == len(wanted):
                    break
        if len(frames) < len(wanted) or not frames:
            raise ValueError(
                f"a video ends before the {count} frames that it declares; expected a whole file"
            )
        metadata.frames_indices = indices
        return [frames[index] for index in indices], metadata
