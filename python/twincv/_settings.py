"""A processor's settings as attributes, and what else lets it stand in for transformers' own."""

import importlib.util
import json
import os
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from enum import Enum
from pathlib import Path
from typing import Any, ClassVar, Self

from twincv import _configs, _core, _pillow, _plan_files
from twincv._plan_files import FileName
from twincv._warnings import warn

_HUB_OPTIONS = "cache_dir", "force_download", "local_files_only", "revision", "token"
_SIZE_FIELDS = ["height", "width", "shortest_edge", "longest_edge", "max_height", "max_width"]
_SIZE_FIELDS += ["min_pixels", "max_pixels"]
_CACHED_CHANGES = 64


def _plain(value: Any) -> Any:
    if isinstance(value, Enum):
        return value.value
    if hasattr(value, "tolist"):
        return value.tolist()
    if hasattr(value, "shortest_edge") or isinstance(value, Mapping):
        return dict(value)
    return f"<{type(value).__name__}>"  # The library then refuses the setting by name.


def _to_json(settings: Mapping[str, Any]) -> str:
    return json.dumps(settings, default=_plain)


class _Size(dict[str, Any]):
    """As transformers' SizeDict, whose fields are attributes too. A change is passed on."""

    def __init__(self, fields: Mapping[str, Any], store: Callable[[Any], None]) -> None:
        super().__init__(fields)
        self.__dict__["_store"] = store

    def __getattr__(self, name: str) -> Any:
        if name not in _SIZE_FIELDS:
            raise AttributeError(name)
        return self.get(name)

    def update(self, *others: Any, **fields: Any) -> None:
        self.__dict__["_store"](self | dict(*others, **fields))
        super().update(*others, **fields)

    def __setitem__(self, name: str, value: Any) -> None:
        self.update({name: value})

    __setattr__ = __setitem__

    def __reduce__(self) -> Any:
        return dict, (dict(self),)


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value


class Settings:
    """What both kinds of processor have."""

    _KIND: ClassVar[str]  # "image" or "video"

    def __init__(
        self,
        config: Any,
        *,
        pipeline: str | None = None,
        pillow: int | None = None,
        dtype: Any = None,
        max_bytes: int | None = None,
        **settings: Any,
    ) -> None:
        given = _configs.processor(config, self._KIND) | settings
        pipeline = "pillow" if str(pipeline).lower() == "pil" else pipeline
        self._load(json.loads(_to_json(given)), (pipeline, pillow, dtype, max_bytes))
        if ignored := self._processor.ignored_settings():
            warn(
                f"{self._name} has no setting {', '.join(map(repr, ignored))} in the version of "
                "transformers that twincv follows, so that has no effect"
            )
        if self._on_pillow and pillow is None and _pillow.installed_version() >= 13:
            warn(
                "Pillow 13 is installed, and resizes some images to other bytes than Pillow 12, "
                "which the processor follows. Give it pillow=12 or pillow=13, as the model was "
                "trained"
            )

    def _load(self, given: dict[str, Any], options: tuple[Any, ...], later: Any = None) -> None:
        """`later` has settings as a call gives them, which a file from C++ may hold."""
        processor = _core.processor(json.dumps(given), self._KIND == "video", *options)
        processor = processor.changed(json.dumps(later)) if later else processor
        self.__dict__.update(
            _later=later or {},
            _processor=processor,
            _given=given,
            _options=options,
            _name=processor.name(),
            _on_pillow=processor.pipeline() == "pillow",
            _settings=json.loads(processor.to_json()),
            _changes={},
            _stock=None,
        )

    @classmethod
    def from_pretrained(
        cls, name: Any, *, backend: str | None = None, subfolder: str = "", **options: Any
    ) -> Self:
        """From a folder, a file, or a model of the Hub, which takes huggingface_hub.

        `backend` is transformers' name for the pipeline: "torchvision" or "pil". The other options
        are the constructor's, and the Hub's such as `revision`.
        """
        hub = {key: options.pop(key) for key in _HUB_OPTIONS if key in options}
        if (is_fast := options.pop("use_fast", None)) is not None and backend is None:
            backend = "torchvision" if is_fast else "pil"
        if options.pop("trust_remote_code", False):
            raise ValueError(
                "trust_remote_code is true; expected false, since twincv runs no model's own code"
            )
        if isinstance(name, str) and not os.path.exists(name) and not name.startswith((".", "/")):
            download = importlib.import_module("huggingface_hub").snapshot_download
            name = download(name, allow_patterns="*config.json", **hub)
        if backend is not None:
            options["pipeline"] = backend
        return cls(Path(name, subfolder) if subfolder else name, **options)

    @classmethod
    def load(cls, path: FileName) -> Self:
        """What `save` or C++ has written. For a model's own files, see `from_pretrained`."""
        fields = _plan_files.processor_fields(path, cls._KIND)
        processor = object.__new__(cls)
        processor.__setstate__(fields | {key: int(fields[key]) for key in ("pillow", "max_bytes")})
        return processor

    def save(self, path: FileName) -> None:
        """Writes a plan file, which appears whole or not at all."""
        _core.save_processor(self._processor, os.fsencode(path))

    @property
    def pipeline(self) -> str:
        """Whose bytes it gives: "torchvision" or "pillow"."""
        return "pillow" if self._on_pillow else "torchvision"

    def to_dict(self) -> dict[str, Any]:
        """All its settings, defaults included."""
        return {
            key: value
            for key, value in json.loads(self._processor.to_json()).items()
            if value is not None or key in self._given
        }

    def _changed(self, changes: dict[str, Any]) -> Any:
        """The extension's processor for a call with these settings."""
        text = _to_json(changes)
        if (processor := self._changes.get(text)) is None:
            if len(self._changes) >= _CACHED_CHANGES:
                self._changes.clear()
            processor = self._changes[text] = self._processor.changed(text)
        return processor

    def _stock_class(self) -> Any:
        transformers = importlib.import_module("transformers")
        names = [self._name + "Pil"] * self._on_pillow + [self._name]
        return next(filter(None, (getattr(transformers, name, None) for name in names)), None)

    @property  # type: ignore[misc]
    def __class__(self) -> Any:
        """A model's processor accepts only transformers' own classes, and asks by isinstance."""
        return ("transformers" in sys.modules and self._stock_class()) or type(self)

    def __getattr__(self, name: str) -> Any:
        """A setting. Anything else is that of transformers' object."""
        if name.startswith("__") or "_settings" not in self.__dict__:
            raise AttributeError(name)
        if name in self._settings:
            value = self._settings[name]
            return (
                _Size(value, lambda size: setattr(self, name, size))
                if isinstance(value, dict)
                else _frozen(value)
            )
        if self._stock is None and importlib.util.find_spec("transformers") is not None:
            with suppress(ImportError):
                stock = self._stock_class()
                self.__dict__["_stock"] = stock and stock.from_dict(dict(self._given))
        if self._stock is None:
            raise AttributeError(
                f"{self._name} has no setting {name!r}, "
                "and transformers is not installed with that class"
            )
        return getattr(self._stock, name)

    def __setattr__(self, name: str, value: Any) -> None:
        if name.startswith("_"):
            self.__dict__[name] = value
        else:
            later = {key: each for key, each in self._later.items() if key != name}
            self._load(self._given | json.loads(_to_json({name: value})), self._options, later)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Settings):
            return NotImplemented
        return bool(self._processor.equals(other._processor))

    def __hash__(self) -> int:
        return hash(self._name)

    def __reduce_ex__(self, protocol: Any) -> Any:
        pipeline, pillow, dtype, max_bytes = self._options
        options = {"pipeline": pipeline, "pillow": pillow, "dtype": dtype, "max_bytes": max_bytes}
        return (
            object.__new__,
            (type(self),),
            {"settings": self._given, "changes": self._later} | options,
        )

    def __setstate__(self, state: dict[str, Any]) -> None:
        options = tuple(state[name] for name in ("pipeline", "pillow", "dtype", "max_bytes"))
        self._load(state["settings"], options, state["changes"])

    def __repr__(self) -> str:
        return f"twincv.{type(self).__name__}({self.to_dict()!r}, pipeline={self.pipeline!r})"
