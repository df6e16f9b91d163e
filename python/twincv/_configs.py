"""A model's settings, from the files in which its library keeps them."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

Config = str | os.PathLike[str] | Mapping[str, Any]


def _read(path: Path) -> dict[str, Any]:
    try:
        return {**json.loads(path.read_bytes())}
    except (TypeError, ValueError) as error:
        raise ValueError(f"{path} does not hold a JSON object: {error}") from None


def timm(config: Config) -> dict[str, Any]:
    if isinstance(config, Mapping):
        return dict(config)
    return _read(Path(config, "config.json") if Path(config).is_dir() else Path(config))


def huggingface(config: Config, kind: str = "image") -> dict[str, Any]:
    if isinstance(config, Mapping):
        return dict(config)
    path = Path(config)
    if path.is_dir():
        # As in transformers, a processor's file comes first if it has these settings.
        nested, video = path / "processor_config.json", path / "video_preprocessor_config.json"
        if nested.is_file() and isinstance(_read(nested).get(f"{kind}_processor"), dict):
            path = nested
        else:
            path = (
                video if kind == "video" and video.is_file() else path / "preprocessor_config.json"
            )
    settings = _read(path)
    if (model := path.with_name("config.json")).is_file():
        settings.setdefault("model_type", _read(model).get("model_type"))
    return settings


def processor(config: Any, kind: str) -> dict[str, Any]:
    """The settings of an "image" or a "video" processor, which may also be one of transformers'."""
    if not hasattr(config, "to_dict"):
        settings = huggingface(config, kind)
        own = settings.get(f"{kind}_processor")
        return (
            {"model_type": settings.get("model_type")} | own if isinstance(own, dict) else settings
        )
    own = getattr(config, f"{kind}_processor", config)
    if type(own).__module__.partition(".")[0] != "transformers":
        raise TypeError(
            f"config is a {type(own).__name__} of {type(own).__module__}; "
            "expected a class of transformers itself, since twincv runs no other code"
        )
    return {**own.to_dict(), f"{kind}_processor_type": type(own).__name__}
