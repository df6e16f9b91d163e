"""twincv's processors in the place of transformers' own, with what users give them."""

import base64
import copy
import functools
import http.server
import threading

import numpy as np
import pytest
import torch
import transformers
from PIL import Image
from pillow_test import VERSION
from presets_test import MODELS
from stock_processors import difference, picture, pixels
from tokenizers import Tokenizer, models, pre_tokenizers

import twincv as tc

pytestmark = pytest.mark.promise("transformers processors")

WORDS = [
    "<pad>",
    "describe",
    "<|vision_start|>",
    "<|vision_end|>",
    "<|image_pad|>",
    "<|video_pad|>",
]


def tiny_qwen():
    vocabulary = Tokenizer(models.WordLevel({word: i for i, word in enumerate(WORDS)}, "<pad>"))
    vocabulary.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    tokenizer = transformers.PreTrainedTokenizerFast(
        tokenizer_object=vocabulary, pad_token="<pad>", additional_special_tokens=WORDS[2:]
    )
    text = {"vocab_size": 8, "hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 2}
    text |= {
        "num_attention_heads": 2,
        "num_key_value_heads": 1,
        "bos_token_id": 0,
        "eos_token_id": 0,
    }
    text["rope_parameters"] = {"rope_type": "default", "mrope_section": [2, 3, 3]}
    config = transformers.Qwen2VLConfig(
        text_config=text,
        vision_config={"depth": 1, "embed_dim": 32, "hidden_size": 32, "num_heads": 2},
        vision_start_token_id=2,
        vision_end_token_id=3,
        image_token_id=4,
        video_token_id=5,
    )
    torch.manual_seed(0)
    processor = transformers.Qwen2VLProcessor(
        transformers.Qwen2VLImageProcessor(max_pixels=100_000),
        tokenizer,
        transformers.Qwen2VLVideoProcessor(min_pixels=3136),
    )
    return transformers.Qwen2VLForConditionalGeneration(config).eval(), processor


def test_a_vision_language_model_gives_the_same_logits(photos, tmp_path):
    model, stock = tiny_qwen()
    stock.save_pretrained(tmp_path)
    own = tc.ImageProcessor.from_pretrained(tmp_path), tc.VideoProcessor.from_pretrained(tmp_path)
    swapped = copy.deepcopy(stock)
    swapped.image_processor, swapped.video_processor = own
    built = transformers.Qwen2VLProcessor(own[0], stock.tokenizer, own[1])
    image, video = (f"<|vision_start|><|{kind}_pad|><|vision_end|>" for kind in ("image", "video"))

    @torch.no_grad()
    def logits(processor, **settings):
        inputs = processor(
            text=[f"{image} {image} {video} describe"],
            images=[Image.open(photos[0]), str(photos[4])],
            videos=[np.stack([pixels(i, 90, 70) for i in range(4)])],
            return_tensors="pt",
            **settings,
        )
        return model(**inputs).logits

    expected = logits(stock)
    assert not torch.equal(logits(stock, resample=2), expected)
    for processor in swapped, built, copy.deepcopy(built):
        assert torch.equal(logits(processor), expected)
        assert tc.last_kernels()[-1] == "cpu/write/patches"
    smaller = {"images_kwargs": {"min_pixels": 3136, "max_pixels": 20_000}}
    assert torch.equal(logits(built, **smaller), logits(stock, **smaller))
    counts = (each._get_num_multimodal_tokens([(480, 640)]) for each in (built, stock))
    assert next(counts) == next(counts)
    built.save_pretrained(tmp_path / "again")
    assert torch.equal(
        logits(transformers.Qwen2VLProcessor.from_pretrained(tmp_path / "again")), expected
    )


@pytest.mark.parametrize(
    ("task", "model"), [("image-classification", MODELS[0]), ("object-detection", MODELS[3])]
)
def test_pipelines(photos, task, model):
    stock = transformers.pipeline(task, model)
    ours = transformers.pipeline(
        task, stock.model, image_processor=tc.ImageProcessor.from_pretrained(model)
    )
    assert type(ours.image_processor) is tc.ImageProcessor
    results, expected = ours(str(photos[1])), stock(str(photos[1]))
    assert results
    if task == "object-detection":  # The softmax is twincv's own.
        expected = [each | {"score": pytest.approx(each["score"], 1e-6)} for each in expected]
    assert results == expected


@pytest.mark.parametrize("backend", ["torchvision", "pil"])
@pytest.mark.parametrize("model", MODELS)
def test_models_of_the_hub(photos, model, backend):
    stock = transformers.AutoImageProcessor.from_pretrained(model, backend=backend)
    ours = tc.ImageProcessor.from_pretrained(model, backend=backend, pillow=VERSION)
    images = [Image.open(path).convert("RGB") for path in photos[:3]]
    assert difference(ours(images, return_tensors="np"), stock(images, return_tensors="np")) is None


@pytest.fixture(params=["", "Pil"])
def pair(request):
    stock = getattr(transformers, "Qwen2VLImageProcessor" + request.param)()
    return tc.ImageProcessor(stock, pillow=VERSION), stock


def test_modes_and_layouts(pair):
    rgba = pixels(0, 256, 300, 4)
    rgba[:256, :, 3], rgba[:256, :, 0] = np.indices((256, 256))
    rgb = np.ascontiguousarray(rgba[..., :3])
    palette = Image.fromarray(rgb).convert("P")
    keyed = palette.copy()
    keyed.info["transparency"] = 0
    images = [
        Image.fromarray(rgba).convert(mode) for mode in ("RGBA", "LA", "L", "1", "CMYK", "I", "F")
    ]
    images += [
        palette,
        keyed,
        rgba,
        rgb,
        rgb[..., :1],
        [rgb, rgb.transpose(2, 0, 1)],
        np.stack([rgb, rgb]),
    ]
    images += [torch.from_numpy(each).permute(2, 0, 1) for each in (rgb, rgba, rgb[..., :1])]
    images += [(images[-1].contiguous(), images[-3].contiguous()), [[rgb], [palette, rgb]]]
    ours, stock = pair
    for image in images:
        assert difference(ours(image, size=stock.size), stock(image)) is None, image
    assert (
        difference(
            ours(rgb[:3], input_data_format="channels_last"),
            stock(rgb[:3], input_data_format="channels_last"),
        )
        is None
    )
    assert difference(ours(rgb[..., ::-1], format="bgr"), stock(rgb)) is None


def test_files(pair, tmp_path):
    ours, stock = pair
    exif = Image.Exif()
    exif[0x0112] = 6
    picture(0, 120, 80).save(tmp_path / "turned.jpg", exif=exif)
    Image.fromarray(pixels(1, 90, 100, 4)).save(tmp_path / "alpha.png")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        for path in tmp_path / "turned.jpg", tmp_path / "alpha.png":
            text = base64.b64encode(path.read_bytes()).decode()
            url = f"http://127.0.0.1:{server.server_port}/{path.name}"
            for file in (
                path,
                str(path),
                path.read_bytes(),
                url,
                text,
                f"data:image/png;base64,{text}",
            ):
                assert difference(ours([[file], [file]]), stock([str(path)] * 2)) is None
        server.shutdown()


def test_settings_that_change_later(pair):
    image = picture(0, 300, 200)
    for processor in pair:
        processor.do_normalize = False
        processor.size["longest_edge"] = 20_000
    ours, stock = pair
    assert difference(ours(image), stock(image)) is None
    assert ours.size.longest_edge == 20_000 and ours.model_input_names == stock.model_input_names


def test_a_subclass_is_refused():
    class Sharper(transformers.CLIPImageProcessor):
        pass

    with pytest.raises(TypeError, match="Sharper"):
        tc.ImageProcessor(Sharper())
