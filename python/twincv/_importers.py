"""Reads the configs of OpenMMLab and DeepStream, which the library turns into plans."""

import configparser
import importlib
import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from twincv import _core
from twincv._configs import Config
from twincv._plan_files import naming


def _plain(value: Any) -> Any:
    """A config may name a transform by its class."""
    return value.tolist() if hasattr(value, "tolist") else getattr(value, "__name__", repr(value))


def mmdeploy(config: Any, data_preprocessor: Mapping[str, Any] | None) -> dict[str, Any]:
    if isinstance(config, str | os.PathLike):
        path = Path(config, "pipeline.json") if Path(config).is_dir() else Path(config)
        with naming(path):
            return mmdeploy(json.loads(path.read_bytes()), data_preprocessor)
    settings = config.to_dict() if hasattr(config, "to_dict") else config
    if isinstance(settings, list | tuple):
        settings = {"test_pipeline": settings}
    if not isinstance(settings, Mapping):
        raise TypeError(f"config is a {type(config).__name__}; expected a path, a dict or a list")
    if "pipeline" in settings and data_preprocessor is not None:
        raise ValueError("data_preprocessor is given; expected none, since a pipeline.json has it")
    if data_preprocessor is None:
        # As in MMEngine, the model's own comes first.
        own = settings.get("model", {}).get("data_preprocessor")
        data_preprocessor = own or settings.get("data_preprocessor")
    steps = {key: settings[key] for key in ("pipeline", "test_pipeline") if key in settings}
    text = json.dumps(steps | {"data_preprocessor": data_preprocessor}, default=_plain)
    return _core.mmdeploy(text)


def _properties(path: Path) -> Mapping[str, Any]:
    text = path.read_text("utf-8-sig")
    groups: Any
    if path.suffix.lower() in (".yml", ".yaml"):
        groups = importlib.import_module("yaml").safe_load(text)
    else:
        groups = configparser.ConfigParser(
            strict=False, interpolation=None, inline_comment_prefixes=("#",)
        )
        try:
            groups.read_string("\n".join(map(str.strip, text.splitlines())))
        except configparser.Error as error:
            raise ValueError(error.message) from None
    if not isinstance(groups, Mapping) or "property" not in groups:
        raise ValueError("there is no property group; expected the config of nvinfer")
    return dict(groups["property"])


def _numbers(value: Any) -> Any:
    """Lists are written with semicolons."""
    try:
        numbers = [float(each) for each in value.strip().rstrip(";").split(";")]
    except (AttributeError, ValueError):
        return value
    return numbers[0] if len(numbers) == 1 else numbers


def deepstream(config: Config, size: Any, folder: Path = Path()) -> dict[str, Any]:
    if not isinstance(config, Mapping):
        with naming(config):
            return deepstream(_properties(Path(config)), size, Path(config).parent)
    given = {str(key).lower(): value for key, value in config.get("property", config).items()}
    properties = {key: _numbers(value) for key, value in given.items()}
    if "mean-file" not in given:
        return _core.deepstream(properties, size, None)
    with importlib.import_module("PIL.Image").open(folder / given["mean-file"]) as image:
        planes = np.atleast_3d(np.asarray(image, np.float32)).transpose(2, 0, 1).copy()
    options = _core.deepstream(properties, size, planes)
    if options["mean_image"].shape != planes.shape:
        raise ValueError(f"mean-file is {image.size}; expected the network's {options['canvas']}")
    return options
