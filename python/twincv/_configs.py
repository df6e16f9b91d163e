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


def huggingface(config: Config) -> dict[str, Any]:
    if isinstance(config, Mapping):
        return dict(config)
    path = Path(config)
    if path.is_dir():
        # As in transformers, a processor's file comes first if it has these settings.
        nested = path / "processor_config.json"
        has_settings = nested.is_file() and isinstance(_read(nested).get("image_processor"), dict)
        path = nested if has_settings else path / "preprocessor_config.json"
    settings = _read(path)
    if (model := path.with_name("config.json")).is_file():
        settings.setdefault("model_type", _read(model).get("model_type"))
    return settings
