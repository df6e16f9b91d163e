// The image processors of transformers 5.

#include <algorithm>
#include <cmath>

#include "common/guard.h"
#include "cv/presets/internal.h"
#include "cv/validate.h"

namespace twincv::presets {

using namespace internal;  // NOLINT(google-build-using-namespace)

namespace {

using Config = HuggingFaceConfig;
using enum Config::Processor;

const Setting* Find(Span<const Setting> settings, std::string_view name) {
  const Setting* found = std::ranges::find_if(settings, [&](const Setting& setting) {
    return setting.name == name && !std::holds_alternative<std::monostate>(setting.value);
  });
  return found == settings.end() ? nullptr : found;
}

bool HasPrefix(Span<const Setting> settings, std::string_view prefix) {
  return std::ranges::any_of(
      settings, [&](const Setting& setting) { return setting.name.starts_with(prefix); });
}

// A processor_config.json holds the image processor's settings beside those of its other parts.
std::vector<Setting> OwnSettings(Span<const Setting> settings) {
  constexpr std::string_view kNested = "image_processor.";
  const bool is_nested = HasPrefix(settings, kNested);
  std::vector<Setting> own;
  for (const auto& [name, value] : settings) {
    if (is_nested && !name.starts_with(kNested) && name != "model_type") continue;
    own.push_back({name.substr(name.starts_with(kNested) ? kNested.size() : 0), {}});
    // The variant's own copy constructor crashes in libstdc++ 12 if its allocation fails.
    std::visit([&](auto copy) { own.back().value = std::move(copy); }, value);
  }
  return own;
}

// As in transformers without trust_remote_code, the class that a file names wins over the code that
// its auto_map names. With no name at all, only the oldest ViT files are told apart, by having
// nothing of a crop.
Result<Config::Processor> ProcessorOf(Span<const Setting> settings) {
  constexpr std::pair<std::string_view, Config::Processor> kNames[] = {
      {"ViT", kVit},     {"CLIP", kClip},         {"Bit", kClip},        {"ConvNext", kConvNext},
      {"Detr", kDetr},   {"vit", kVit},           {"clip", kClip},       {"bit", kClip},
      {"dinov2", kClip}, {"convnext", kConvNext}, {"resnet", kConvNext}, {"detr", kDetr}};
  const Setting* remote = Find(settings, "auto_map.AutoImageProcessor");
  for (const std::string_view key :
       {"image_processor_type", "feature_extractor_type", "model_type"}) {
    const Setting* setting = Find(settings, key);
    if (setting == nullptr || (remote != nullptr && key == "feature_extractor_type")) continue;
    std::string name;
    TWINCV_RETURN_IF_ERROR(Read(*setting, name));
    name = name.substr(0, std::min(name.find("ImageProcessor"), name.find("FeatureExtractor")));
    for (const auto& [known, processor] : kNames) {
      if (name == known) return processor;
    }
    return BadSetting(*setting, "that of ViT, CLIP, BiT, DINOv2, ConvNeXt or DETR");
  }
  if (remote == nullptr) remote = Find(settings, "auto_map.AutoFeatureExtractor");
  if (remote != nullptr)
    return BadSetting(*remote, "an image_processor_type too: twincv runs no model's own code");
  const bool crops = std::ranges::any_of(settings, [](const Setting& setting) {
    return setting.name.find("crop") != std::string::npos;
  });
  if (!crops && Find(settings, "size") != nullptr) return kVit;
  return Invalid(
      "there is no image_processor_type or model_type; expected a preprocessor_config.json");
}

// "name", "name.height" and "name.width". One number makes a square.
Status ReadSize(std::string_view name, const Setting& setting, int32_t& width, int32_t& height) {
  const std::string_view part = std::string_view(setting.name).substr(name.size());
  if (part == ".height" || part == ".width")
    return Read(setting, part == ".width" ? width : height);
  if (!part.empty()) return BadSetting(setting, "no such setting: twincv cannot reproduce it");
  const auto* pair = std::get_if<std::vector<double>>(&setting.value);
  const bool is_pair = pair != nullptr && pair->size() == 2;
  TWINCV_RETURN_IF_ERROR(Read(is_pair ? Setting{setting.name, (*pair)[0]} : setting, height));
  return Read(is_pair ? Setting{setting.name, (*pair)[1]} : setting, width);
}

// The state of a file's reading.
struct Reading {
  Config config;
  Config::Sides size;  // If the file gives any side, no default one stands.
  bool square;         // What one number means for `size`.
  bool names_do_pad;
  bool use_square_size = false;
  int32_t max_size = 1333;

  Status Take(const Setting& setting) {
    const std::string_view name = setting.name;
    const std::pair<std::string_view, bool*> switches[] = {
        {"do_resize", &config.do_resize},   {"do_center_crop", &config.do_center_crop},
        {"do_rescale", &config.do_rescale}, {"do_normalize", &config.do_normalize},
        {"do_pad", &config.do_pad},         {"do_convert_rgb", &config.do_convert_rgb},
        {"default_to_square", &square}};
    // A switch that is null is off. Any other null leaves the default.
    const bool is_null = std::holds_alternative<std::monostate>(setting.value);
    const Setting off = {setting.name, false};
    for (const auto& [known, value] : switches) {
      if (name == known) return Read(is_null ? off : setting, *value);
    }
    if (name == "pad_and_return_pixel_mask" && config.processor == kDetr)
      return names_do_pad ? Status() : Read(is_null ? off : setting, config.do_pad);
    if (is_null || name.starts_with("auto_map.")) return {};
    if (name == "resample") return Read(setting, config.resample);
    if (name == "rescale_factor") return Read(setting, config.rescale_factor);
    if (name == "image_mean") return Read(setting, config.image_mean);
    if (name == "image_std") return Read(setting, config.image_std);
    if (name == "crop_pct" && config.processor == kConvNext) return Read(setting, config.crop_pct);
    if (name == "use_square_size" && config.processor == kClip)
      return Read(setting, use_square_size);
    if (name == "max_size" && config.processor == kDetr) return Read(setting, max_size);
    if (name == "size.shortest_edge") return Read(setting, size.shortest_edge);
    if (name == "size.longest_edge") return Read(setting, size.longest_edge);
    if (name.starts_with("size")) return ReadSize("size", setting, size.width, size.height);
    if (name.starts_with("crop_size"))
      return ReadSize("crop_size", setting, config.crop_size.width, config.crop_size.height);
    if (name.starts_with("pad_size")) {
      Size& pad = config.pad_size ? *config.pad_size : config.pad_size.emplace();
      return ReadSize("pad_size", setting, pad.width, pad.height);
    }
    if (name == "data_format") {
      return setting.value == decltype(setting.value)(std::string("channels_first"))
                 ? Status()
                 : BadSetting(setting, "channels_first");
    }
    constexpr std::string_view kWithoutEffect[] = {"image_processor_type",
                                                   "feature_extractor_type",
                                                   "model_type",
                                                   "processor_class",
                                                   "_processor_class",
                                                   "_valid_processor_keys",
                                                   "format",
                                                   "do_convert_annotations",
                                                   "return_segmentation_masks",
                                                   "return_tensors",
                                                   "disable_grouping"};
    if (std::ranges::count(kWithoutEffect, name) > 0) return {};
    return BadSetting(setting, "no such setting: twincv cannot reproduce it");
  }
};

Result<Fit> FitOf(const Config& config, CropRounding rounding) {
  const auto [height, width, shortest, longest] = config.size;
  const bool crops = config.do_center_crop;
  if (crops && (!config.do_resize || config.processor == kConvNext || config.processor == kDetr ||
                longest > 0 || config.pad_size)) {
    return Invalid(
        "do_center_crop is true; expected that only for ViT or CLIP, with do_resize and without "
        "longest_edge or pad_size");
  }
  if (crops) TWINCV_RETURN_IF_ERROR(CheckSize({"crop_size"}, config.crop_size));
  if (!config.do_resize) return Fit(ExplicitFit{});
  if (config.processor == kConvNext) {
    if (shortest <= 0) return Invalid("size has no shortest_edge; expected one for ConvNeXt");
    if (shortest >= 384) return Fit(Stretch{{shortest, shortest}});
    const Result<int32_t> side = SideBeforeCrop(shortest, config.crop_pct);
    TWINCV_RETURN_IF_ERROR(side.status());
    return Fit(ShortSideCrop{*side, {shortest, shortest}, rounding});
  }
  if (shortest > 0)
    return crops ? Fit(ShortSideCrop{shortest, config.crop_size, rounding})
                 : Fit(ShortSide{shortest, longest});
  TWINCV_RETURN_IF_ERROR(CheckSize({"size"}, {width, height}));
  return crops ? Fit(StretchAndCrop({width, height}, config.crop_size, rounding))
               : Fit(Stretch{{width, height}});
}

// On Pillow the product is in float64. One step in float32 has to give the same for every byte.
Result<Scaling> PillowRescaling(double factor) {
  const auto narrow = static_cast<float>(factor);
  const auto divisor = static_cast<float>(1 / factor);
  bool multiplies = true;
  bool divides = true;
  for (int value = 0; value < 256; ++value) {
    const auto wanted = static_cast<float>(value * factor);
    multiplies = multiplies && static_cast<float>(value) * narrow == wanted;
    divides = divides && static_cast<float>(value) / divisor == wanted;
  }
  if (multiplies || divides)
    return multiplies ? Scaling::Multiply({narrow}) : Scaling::Divide({divisor});
  return Invalid("rescale_factor is ", factor,
                 "; expected one that float32 can reproduce, such as 1 / 255");
}

ChannelValues Times(const ChannelValues& values, float factor) {
  std::vector<float> list(values.begin(), values.end());
  for (float& value : list) value *= factor;
  return ChannelValues(list);
}

Result<Normalization> NormalizationOf(const Config& config, Pipeline pipeline) {
  Normalization normalization;
  if (config.do_normalize)
    normalization = {{}, config.image_mean, Scaling::Divide(config.image_std)};
  if (!config.do_rescale) return normalization;
  if (!std::isnormal(config.rescale_factor))
    return Invalid("rescale_factor is ", config.rescale_factor,
                   "; expected a finite number other than 0");
  if (pipeline == Pipeline::kPillow) {
    const Result<Scaling> before = PillowRescaling(config.rescale_factor);
    TWINCV_RETURN_IF_ERROR(before.status());
    normalization.before = *before;
  } else if (config.do_normalize) {
    const auto range = static_cast<float>(1 / config.rescale_factor);
    normalization = {
        {}, Times(config.image_mean, range), Scaling::Divide(Times(config.image_std, range))};
  } else {
    normalization.before = Scaling::Multiply({static_cast<float>(config.rescale_factor)});
  }
  return normalization;
}

}  // namespace

HuggingFaceConfig HuggingFaceConfig::Defaults(Processor processor) {
  switch (processor) {
    case kClip:
      return {.processor = processor,
              .size = {.shortest_edge = 224},
              .resample = Resample::kBicubic,
              .do_center_crop = true,
              .crop_size = {224, 224},
              .image_mean = {0.48145466f, 0.4578275f, 0.40821073f},
              .image_std = {0.26862954f, 0.26130258f, 0.27577711f},
              .do_convert_rgb = true};
    case kConvNext:
      return {
          .processor = processor, .size = {.shortest_edge = 384}, .resample = Resample::kBicubic};
    case kDetr:
      return {.processor = processor,
              .size = {.shortest_edge = 800, .longest_edge = 1333},
              .image_mean = kImageNetMean,
              .image_std = kImageNetStd,
              .do_pad = true};
    default:
      return {};
  }
}

Result<HuggingFaceConfig> HuggingFaceConfig::FromSettings(Span<const Setting> settings) {
  return Guard([&]() -> Result<Config> {
    const std::vector<Setting> own = OwnSettings(settings);
    const Result<Processor> kind = ProcessorOf(own);
    TWINCV_RETURN_IF_ERROR(kind.status());
    Reading reading = {Defaults(*kind), {}, *kind == kVit, HasPrefix(own, "do_pad")};
    for (const Setting& setting : own) TWINCV_RETURN_IF_ERROR(reading.Take(setting));
    Sides& given = reading.size;
    const Setting* whole = Find(own, "size");
    if (whole != nullptr && std::holds_alternative<double>(whole->value) && !reading.square) {
      given = {.shortest_edge = given.width, .longest_edge = *kind == kDetr ? reading.max_size : 0};
    }
    if (reading.use_square_size) given = {.height = 224, .width = 224};
    if (given.height + given.width + given.shortest_edge + given.longest_edge > 0)
      reading.config.size = given;
    return reading.config;
  });
}

Result<PreprocessOptions> HuggingFace(const HuggingFaceConfig& config, Pipeline pipeline) {
  return Guard([&]() -> Result<PreprocessOptions> {
    TWINCV_RETURN_IF_ERROR(CheckPipelineOfTransformers(pipeline));
    const Result<Interpolation> interpolation =
        InterpolationOf("resample", config.do_resize ? config.resample : Resample::kBilinear,
                        pipeline, config.pillow);
    TWINCV_RETURN_IF_ERROR(interpolation.status());
    const Result<Fit> fit = FitOf(
        config, pipeline == Pipeline::kPillow ? CropRounding::kFloor : CropRounding::kTruncate);
    TWINCV_RETURN_IF_ERROR(fit.status());
    const Result<Normalization> normalization = NormalizationOf(config, pipeline);
    TWINCV_RETURN_IF_ERROR(normalization.status());
    if (config.pad_size && config.do_pad && config.processor == kConvNext)
      return Invalid("pad_size is ", *config.pad_size, "; expected none for ConvNeXt");
    // A crop pads before normalising, and a batch after.
    const bool crops = config.do_center_crop || config.processor == kConvNext;
    return PreprocessOptions{
        .geometry = {*fit},
        .interpolation = *interpolation == Interpolation::kTorchNearest
                             ? Interpolation::kTorchNearestExact
                             : *interpolation,
        .fill_mode = crops ? FillMode::kPixel : FillMode::kOutput,
        .normalization = *normalization,
        .type = config.do_rescale || config.do_normalize ? DataType::kF32 : DataType::kU8,
        .canvas = config.do_pad ? config.pad_size : std::nullopt,
        .input_type = config.do_rescale ? std::optional(DataType::kU8) : std::nullopt};
  });
}

}  // namespace twincv::presets
