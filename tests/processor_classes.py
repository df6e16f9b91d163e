"""Every processor that twincv has, as the settings that make it."""

import re
from pathlib import Path

# The table there names every class, whatever version of transformers is installed.
PAGE = (Path(__file__).parents[1] / "docs/processors.md").read_text()
CLASSES = [
    (name + "ImageProcessor" + suffix, setting)
    for both, setting, names in re.findall(
        r"\| Equal on (both)?[^`|]*(?:`(\w+)=False`)? \| (.*) \|", PAGE
    )
    for name in names.split(", ")
    for suffix in ["", "Pil"][: 1 + bool(both)]
]
VIDEO_MODELS = ["Qwen2VL", "Qwen3VL", "InternVL", "SmolVLM", "LlavaOnevision", "LlavaNextVideo"]
VIDEO_MODELS += ["VideoLlava", "InstructBlipVideo", "PerceptionLM", "Timesformer", "VideoMAE"]


def settings_of(name, setting):
    return {"image_processor_type": name} | ({setting: False} if setting else {})
