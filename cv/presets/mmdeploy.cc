// OpenMMLab's transforms, in the order of a plan: one resize, a crop, padding and a normalisation.

#include <algorithm>
#include <utility>

#include "common/math/write.h"
#include "cv/json.h"
#include "cv/presets/internal.h"

namespace twincv::presets {

using namespace internal;  // NOLINT(google-build-using-namespace)

namespace {

// These change no pixel.
constexpr std::string_view kWithoutEffect[] = {
    "Collect",       "DefaultFormatBundle", "ImageToTensor", "LoadAnnotations",  "PackClsInputs",
    "PackDetInputs", "PackInputs",          "PackSegInputs", "PackTextDetInputs"};

bool IsOn(const Field& step, const char* key) { return step.Has(key) && step[key].Flag(); }

std::string TextOr(const Field& step, const char* key, const char* otherwise) {
  return step.Has(key) ? step[key].Text() : otherwise;
}

// A type may have its registry in front, as in "mmdet.Resize".
std::string TypeOf(const Field& step) {
  const std::string& type = step["type"].Text();
  return type.substr(type.rfind('.') + 1);
}

Size SizeOf(const Field& field) {
  if (field.json().is_number()) return {field.Int(), field.Int()};
  const std::vector<int32_t> sides = field.Ints(2);
  return {sides[0], sides[1]};
}

Interpolation FilterOf(const Field& step) {
  using enum Interpolation;
  const std::string backend = TextOr(step, "backend", "cv2");
  const std::string name = TextOr(step, "interpolation", "bilinear");
  if (backend == "pillow") {
    const Resample resample =
        step.Has("interpolation") ? step["interpolation"].Named<Resample>() : Resample::kBilinear;
    return RefuseUnless(InterpolationOf("interpolation", resample, Pipeline::kPillow, 12));
  }
  if (backend != "cv2") step["backend"].Reject("cv2 or pillow");
  for (const auto& [known, filter] : {std::pair{"nearest", kNearest},
                                      {"bilinear", kLinear},
                                      {"bicubic", kCubic},
                                      {"area", kArea},
                                      {"lanczos", kLanczos4}}) {
    if (name == known) return filter;
  }
  step["interpolation"].Reject("nearest, bilinear, bicubic, area or lanczos");
}

class Importer {
 public:
  // In a pipeline.json, Normalize stands for the model's data preprocessor.
  explicit Importer(bool is_exported) : is_exported_(is_exported) {}

  void AddAll(const Field& steps) {
    for (const Field& step : steps.Items()) Add(step);
  }

  void AddPreprocessor(const Field& step) {
    step.CheckKeys({"type",
                    "mean",
                    "std",
                    "bgr_to_rgb",
                    "rgb_to_bgr",
                    "to_rgb",
                    "pad_size_divisor",
                    "pad_value",
                    "non_blocking",
                    "pad_mask",
                    "mask_pad_value",
                    "pad_seg",
                    "seg_pad_value",
                    "seg_pad_val",
                    "boxtype2tensor",
                    "batch_augments",
                    "to_onehot",
                    "num_classes",
                    "size",
                    "size_divisor",
                    "pad_val",
                    "test_cfg"});
    if (step.Has("test_cfg")) step["test_cfg"].Reject("none");
    if (step.Has("mean") || IsOn(step, "bgr_to_rgb") || IsOn(step, "rgb_to_bgr") ||
        IsOn(step, "to_rgb"))
      Normalize(step, false);
    options_.type = DataType::kF32;
    is_normalized_ = true;
    // MMSegmentation's size and size_divisor are only for training.
    if (step.Has("pad_size_divisor"))
      PadToMultiple(
          step, step["pad_size_divisor"].Int(),
          step.Has("pad_value") ? ChannelValues(step["pad_value"].Floats()) : ChannelValues{0});
  }

  Result<Preprocess> Finish() {
    options_.table = table_;
    return Preprocess::Create(options_);
  }

 private:
  void Add(const Field& step) {
    const std::string type = TypeOf(step);
    if (type == "LoadImageFromFile" || type == "LoadImageFromNDArray") {
      if (IsOn(step, "to_float32")) step["to_float32"].Reject("false");
      if (TextOr(step, "color_type", "color") != "color") step["color_type"].Reject("color");
    } else if (type == "Resize" || type == "ResizeEdge") {
      Resize(step, type == "ResizeEdge");
    } else if (type == "CenterCrop") {
      Crop(step);
    } else if (type == "Pad") {
      Pad(step);
    } else if (type == "Normalize") {
      step.CheckKeys({"type", "mean", "std", "to_rgb"});
      Normalize(step, !is_exported_);
    } else if (std::ranges::count(kWithoutEffect, type) == 0) {
      step["type"].Reject(
          "Resize, ResizeEdge, CenterCrop, Pad, Normalize, or one that loads or packs");
    }
  }

  void Resize(const Field& step, bool is_edge) {
    step.CheckKeys({"type", "scale", "size", "keep_ratio", "interpolation", "backend", "edge",
                    "clip_object_border"});
    if (std::exchange(is_resized_, true) || is_padded_ || is_normalized_)
      step["type"].Reject("one resize, before any padding or normalisation");
    options_.interpolation = FilterOf(step);
    if (TextOr(step, "edge", "short") != "short") step["edge"].Reject("short");
    const Field scale = step[step.Has("size") ? "size" : "scale"];
    // MMDeploy exports a ResizeEdge as its side and -1.
    const Size size = SizeOf(scale);
    const auto [shorter, longer] = std::minmax(size.width, size.height);
    if (is_edge || shorter == -1) {
      options_.geometry.fit = ShortSide{longer};
    } else if (IsOn(step, "keep_ratio")) {
      options_.geometry.fit = ShortSide{shorter, longer, SideRounding::kHalfUp};
    } else {
      options_.geometry.fit = Stretch{size};
    }
  }

  // mmcv shrinks a crop that is larger than the image, so its size must be known to fit.
  void Crop(const Field& step) {
    step.CheckKeys({"type", "crop_size", "auto_pad", "clip_object_border"});
    const Size crop = SizeOf(step["crop_size"]);
    Fit& fit = options_.geometry.fit;
    const auto* edge = std::get_if<ShortSide>(&fit);
    const auto* stretch = std::get_if<Stretch>(&fit);
    if (is_padded_ || (stretch == nullptr && (edge == nullptr || edge->max_long_side > 0)))
      step["type"].Reject("a crop to follow a ResizeEdge, or a Resize without keep_ratio");
    const Size least = edge != nullptr ? Size{edge->short_side, edge->short_side} : stretch->size;
    if (Min(crop.width, crop.height) < 1 || crop.width > least.width || crop.height > least.height)
      step["crop_size"].Reject(Concat("a size within ", least));
    fit = edge != nullptr ? Fit(ShortSideCrop{edge->short_side, crop})
                          : StretchAndCrop(least, crop, CropRounding::kHalfToEven);
  }

  void Pad(const Field& step) {
    step.CheckKeys({"type", "size", "size_divisor", "pad_to_square", "pad_val", "padding_mode"});
    if (TextOr(step, "padding_mode", "constant") != "constant")
      step["padding_mode"].Reject("constant");
    ChannelValues fill = {0};
    if (step.Has("pad_val") &&
        (!step["pad_val"].json().is_object() || step["pad_val"].Has("img"))) {
      const Field value = step["pad_val"].Has("img") ? step["pad_val"]["img"] : step["pad_val"];
      // mmcv repeats only an integer for every channel.
      if (!is_exported_ && value.json().is_number_float() && value.Number() != 0)
        value.Reject("an integer, or three values");
      fill = ChannelValues(value.Floats());
    }
    std::optional<Size> size;
    if (step.Has("size")) size = SizeOf(step["size"]);
    if (IsOn(step, "pad_to_square")) {
      const auto* fit = std::get_if<ShortSide>(&options_.geometry.fit);
      if (fit == nullptr || fit->short_side != fit->max_long_side)
        step["pad_to_square"].Reject("it to follow a Resize with keep_ratio to a square scale");
      size = Size{fit->short_side, fit->short_side};
    }
    if (size) {
      if (is_padded_) step["type"].Reject("only one that pads to a size");
      SetFill(step, fill);
      options_.canvas = size;
    }
    if (step.Has("size_divisor")) PadToMultiple(step, step["size_divisor"].Int(), fill);
  }

  void PadToMultiple(const Field& step, int32_t multiple, const ChannelValues& fill) {
    if (multiple < 1 || multiple > kMaxSide) step.Reject("a divisor from 1 to 2^20");
    std::optional<Size> size = RefuseUnless(Finish()).fixed_size();
    int32_t& own = options_.geometry.pad_to_multiple;
    if (size ? size->width % multiple + size->height % multiple == 0 : Max(own, 1) % multiple == 0)
      return;
    if (!size && own > 0) step.Reject("only one divisor");
    SetFill(step, fill);
    if (!size) {
      own = multiple;
      return;
    }
    options_.canvas = Size{DivideRoundingUp(size->width, multiple) * multiple,
                           DivideRoundingUp(size->height, multiple) * multiple};
  }

  void SetFill(const Field& step, const ChannelValues& fill) {
    const FillMode mode = is_normalized_ ? FillMode::kOutput : FillMode::kPixel;
    if (std::exchange(is_padded_, true) &&
        (mode != options_.fill_mode || !std::ranges::equal(fill, options_.fill)))
      Refuse(step.name(), " pads with another value than an earlier step; expected one value");
    options_.fill = fill;
    options_.fill_mode = mode;
  }

  // The transform multiplies by a reciprocal in float64, and the data preprocessor divides.
  void Normalize(const Field& step, bool is_transform) {
    if (std::exchange(is_normalized_, true))
      Refuse(step.name(), " normalises again; expected one normalisation");
    options_.type = DataType::kF32;
    if (step.Has("to_rgb") ? step["to_rgb"].Flag()
                           : is_transform || IsOn(step, "bgr_to_rgb") || IsOn(step, "rgb_to_bgr")) {
      options_.channels = PixelFormat::kRgb;
      if (const ChannelValues fill = options_.fill; fill.size() == 3)
        options_.fill = {fill[2], fill[1], fill[0]};
    }
    if (!is_transform && !step.Has("mean")) return;
    const ChannelValues mean(step["mean"].Floats());
    const ChannelValues deviation(step["std"].Floats());
    if (!is_transform) {
      options_.normalization = {.mean = mean, .after = Scaling::Divide(deviation)};
      return;
    }
    if (mean.size() != 3) step["mean"].Reject("3 values");
    if (deviation.size() != 3 || std::ranges::count(deviation, 0) > 0)
      step["std"].Reject("3 values other than 0");
    for (int i = 0; i < 3 * kTableValues; ++i) {
      const float centred = static_cast<float>(i % kTableValues) - mean[i / kTableValues];
      table_.push_back(static_cast<float>(centred * (1.0 / deviation[i / kTableValues])));
    }
  }

  const bool is_exported_;
  bool is_resized_ = false;
  bool is_padded_ = false;
  bool is_normalized_ = false;
  PreprocessOptions options_ = {
      .channels = PixelFormat::kBgr, .type = DataType::kU8, .input_type = DataType::kU8};
  std::vector<float> table_;
};

}  // namespace

Result<Preprocess> MmDeploy(std::string_view text) {
  return GuardRefusals([&]() -> Result<Preprocess> {
    const Json json = ParseJson(text);
    const Field document(json, json.is_array() ? "pipeline" : "");
    Importer importer(document.Has("pipeline"));
    if (json.is_array()) {
      importer.AddAll(document);
    } else if (document.Has("pipeline")) {
      std::vector<Field> tasks = document["pipeline"]["tasks"].Items();
      std::erase_if(tasks,
                    [](const Field& task) { return TextOr(task, "module", "") != "Transform"; });
      if (tasks.size() != 1)
        return Invalid("pipeline.tasks has ", tasks.size(),
                       " whose module is Transform; expected 1");
      importer.AddAll(tasks[0]["transforms"]);
    } else {
      importer.AddAll(document["test_pipeline"]);
      if (document.Has("data_preprocessor"))
        importer.AddPreprocessor(document["data_preprocessor"]);
    }
    return importer.Finish();
  });
}

}  // namespace twincv::presets
