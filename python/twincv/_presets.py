"""Plans from what a training or serving library was given."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Self

from twincv import _configs, _core, _from_function, _importers, _plan_files
from twincv._configs import Config
from twincv._options import Size, Values
from twincv._plan_files import FileName


class Presets:
    """The constructors of `Preprocess`."""

    checked: str | None = None
    """For a plan from `from_function`: on what it was compared with the transform."""
    _watches_pillow = False

    @classmethod
    def _preset(
        cls, arguments: dict[str, Any], changes: dict[str, Any], pillow: Any = None
    ) -> Self:
        if "normalization" in changes:  # It may be meant for another type.
            arguments["input_dtype"] = None
        plan = cls(**arguments | changes)
        name = arguments["interpolation"]
        is_filtered = name.startswith("pillow_") and name != "pillow_nearest"
        plan._watches_pillow = is_filtered and pillow is None and "interpolation" not in changes
        return plan

    @classmethod
    def ultralytics(
        cls,
        size: int | Size = 640,
        *,
        stride: int = 0,
        mode: str = "predict",
        like: str = "cpu",
        **changes: Any,
    ) -> Self:
        """Ultralytics' LetterBox and division by 255, for BGR arrays.

        Args:
            stride: 32 gives its ``rect=True``, for frames of one size.
            mode: "predict", or "val" for its dataset loader, which rounds the resized sides up.
            like: Where Ultralytics divides: on the "cpu", or on "cuda", where PyTorch multiplies by
                1 / 255. It does not choose where twincv runs.
            changes: Arguments of the constructor, such as ``dtype="float16"``.
        """
        return cls._preset(_core.ultralytics(size, stride, mode, like), changes)

    @classmethod
    def torchvision(
        cls,
        resize: int | Sequence[int] = 256,
        crop: int | Sequence[int] = 224,
        *,
        interpolation: Any = "bilinear",
        mean: Values | None = None,
        std: Values | None = None,
        version: int | str = "v1",
        tensors: bool = False,
        pillow: int | None = None,
        **changes: Any,
    ) -> Self:
        """torchvision's Resize, CenterCrop, conversion to float and Normalize, for RGB arrays.

        "v1" gives its bytes on Pillow images, and "v2" those of ``transforms.v2`` on uint8 tensors.
        With `tensors`, "v1" gives its bytes on uint8 tensors, as ``weights.transforms()`` does.
        `mean` and `std` are ImageNet's by default. `interpolation` may be an InterpolationMode.

        `pillow` is the major version whose bytes to give, 12 or 13. Without it they are 12's, and
        where Pillow 13 is installed a call warns of an image on which the two differ.
        """
        preset = _core.torchvision(resize, crop, interpolation, mean, std, version, tensors, pillow)
        return cls._preset(preset, changes, pillow)

    @classmethod
    def timm(
        cls, config: Config, *, test: bool | None = None, pillow: int | None = None, **changes: Any
    ) -> Self:
        """timm's evaluation transform, for RGB arrays.

        `config` is a model's config.json, its folder, or ``model.pretrained_cfg``. With `test`, its
        test_input_size and test_crop_pct count, as when timm validates; if it has them, leaving
        `test` out gives a warning. `pillow` is as for `torchvision`.
        """
        return cls._preset(_core.timm(_configs.timm(config), test, pillow), changes, pillow)

    @classmethod
    def huggingface(
        cls,
        config: Config,
        processor: str = "torchvision",
        *,
        pillow: int | None = None,
        **changes: Any,
    ) -> Self:
        """An image processor of transformers, for RGB arrays: ViT, CLIP, DINOv2, ConvNeXt or DETR.

        `twincv.ImageProcessor` has these and the others, with transformers' own interface.

        `config` is a model's folder, its processor_config.json or preprocessor_config.json, or
        their settings. transformers has two pipelines with different bytes: `processor` is
        "torchvision", its default, or "pillow", for which `pillow` is as for the preset
        `torchvision`. A setting that cannot be reproduced raises a ValueError that names it.
        """
        preset = _core.huggingface(_configs.huggingface(config), processor, pillow)
        return cls._preset(preset, changes, pillow)

    @classmethod
    def mmdeploy(
        cls, config: Any, data_preprocessor: Mapping[str, Any] | None = None, **changes: Any
    ) -> Self:
        """OpenMMLab's pre-processing, for BGR arrays.

        `config` is MMDeploy's pipeline.json, its folder or its contents; a model's whole config; or
        a test pipeline's list of transforms, with the model's `data_preprocessor` beside it. A step
        that cannot be reproduced raises a ValueError that names it.
        """
        return cls._preset(_importers.mmdeploy(config, data_preprocessor), changes)

    @classmethod
    def deepstream(cls, config: Config, size: int | Size | None = None, **changes: Any) -> Self:
        """The steps of DeepStream's nvinfer, for RGB arrays. Its very bytes are not promised.

        `config` is its file, as text or YAML, or the entries of the property group. `size` is the
        network's (width, height), if there is no infer-dims. A mean-file needs Pillow.
        """
        return cls._preset(_importers.deepstream(config, size), changes)

    @classmethod
    def from_function(
        cls, transform: Callable[..., Any], input: str = "pillow", *, input_order: str | None = None
    ) -> Self:
        """The plan that gives a transform's bytes, found by calling it some hundred times.

        The plan's `checked` says on what the two were compared. A transform that is random, or has
        a step that plans lack, raises a `TransformError`.

        Args:
            transform: Takes one image, and returns an array, a Pillow image, or a dict with one.
            input: What it takes: a "pillow" image, (H, W, 3) of "numpy", or (3, H, W) of "torch".
            input_order: "rgb" or "bgr": that of the arrays that it is meant for, which its results
                cannot show. By default NumPy's are taken for BGR if it reverses their channels.
        """
        options, checked = _from_function.find(cls, transform, input, input_order)
        plan = cls(**options)
        plan.checked = checked
        return plan

    @classmethod
    def load(cls, path: FileName) -> Self:
        """The plan that `save` or C++ has written. A ValueError names what is wrong with a file."""
        return cls(**_plan_files.plan_options(path))
