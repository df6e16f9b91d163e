#include "twincv/presets.h"

#include <cmath>

#include "common/guard.h"
#include "common/math/framing.h"
#include "cv/presets/internal.h"
#include "cv/validate.h"

namespace twincv {

Result<Interpolation> internal::InterpolationOf(const char* name, Resample resample,
                                                Pipeline pipeline, int32_t pillow) {
  using enum Interpolation;
  TWINCV_RETURN_IF_ERROR(CheckEnum({name}, resample));
  TWINCV_RETURN_IF_ERROR(CheckEnum({"pipeline"}, pipeline));
  static_assert(AreInOrder(Resample::kNearest, Resample::kLanczos, Resample::kBilinear,
                           Resample::kBicubic, Resample::kBox, Resample::kHamming),
                "These are also Pillow's numbers for its filters.");
  constexpr Interpolation kOfPillow[] = {kPillowNearest, kPillowLanczos, kPillowBilinear,
                                         kPillowBicubic, kPillowBox,     kPillowHamming};
  constexpr Interpolation kOfPillow13[] = {kPillow13Nearest, kPillow13Lanczos, kPillow13Bilinear,
                                           kPillow13Bicubic, kPillow13Box,     kPillow13Hamming};
  if (pillow != 12 && pillow != 13) return Invalid("pillow is ", pillow, "; expected 12 or 13");
  if (pipeline == Pipeline::kPillow)
    return (pillow == 13 ? kOfPillow13 : kOfPillow)[static_cast<int>(resample)];
  if (resample == Resample::kNearest) return kTorchNearest;
  const bool in_floats = pipeline == Pipeline::kTorchvisionV1;
  if (resample == Resample::kBilinear) return in_floats ? kTorchFloatBilinear : kTorchBilinear;
  if (resample == Resample::kBicubic) return in_floats ? kTorchFloatBicubic : kTorchBicubic;
  if (in_floats)
    return Invalid(name, " is ", resample, "; expected nearest, bilinear or bicubic on tensors");
  if (resample == Resample::kLanczos) return kTorchLanczos;
  return Invalid(
      name, " is ", resample,
      "; expected nearest, bilinear, bicubic or lanczos on torchvision's tensors (the pillow "
      "pipeline has it)");
}

Status internal::CheckPipelineOfTransformers(Pipeline pipeline) {
  if (pipeline == Pipeline::kPillow || pipeline == Pipeline::kTorchvision) return {};
  return Invalid("pipeline is ", pipeline, "; expected torchvision or pillow");
}

ExplicitFit internal::StretchAndCrop(Size resized, Size crop, CropRounding rounding) {
  return {resized,
          Rect{CenterCropOffset(resized.width, crop.width, rounding),
               CenterCropOffset(resized.height, crop.height, rounding), crop.width, crop.height}};
}

Result<int32_t> internal::SideBeforeCrop(int32_t side, double crop_pct) {
  const double before = std::floor(side / crop_pct);
  if (before >= 1 && before <= kMaxSide) return static_cast<int32_t>(before);
  return Invalid("crop_pct is ", crop_pct, "; expected a share that resizes ", side,
                 " to a side from 1 to ", kMaxSide);
}

namespace presets {

using namespace internal;  // NOLINT(google-build-using-namespace)

PreprocessOptions Ultralytics(Size size, int32_t stride) {
  return {.geometry = {Letterbox{.size = size, .stride = stride}},
          .fill = {114},
          .normalization = {.before = Scaling::Divide({255})},
          .input_type = DataType::kU8};
}

Result<PreprocessOptions> Ultralytics(Size size, int32_t stride, const UltralyticsConfig& config) {
  return Guard([&]() -> Result<PreprocessOptions> {
    PreprocessOptions options = Ultralytics(size, stride);
    if (config.like_cuda) options.normalization.before = Scaling::Multiply({1 / 255.0f});
    if (!config.validation) return options;
    if (size.width != size.height)
      return Invalid("size is ", size,
                     "; expected a square for validation, which would otherwise resize twice");
    options.geometry.fit = Letterbox{
        .size = size, .stride = stride, .rounding = SideRounding::kUp, .stride_margin = stride > 0};
    return options;
  });
}

PreprocessOptions Ultralytics(int32_t side) { return Ultralytics({side, side}); }

Result<PreprocessOptions> Torchvision(const TorchvisionConfig& config) {
  return Guard([&]() -> Result<PreprocessOptions> {
    const Result<Interpolation> interpolation =
        InterpolationOf("interpolation", config.interpolation, config.pipeline, config.pillow);
    TWINCV_RETURN_IF_ERROR(interpolation.status());
    Normalization normalization = Normalization::MeanStd(config.mean, config.std);
    if (config.pipeline == Pipeline::kTorchvision)
      normalization.before = Scaling::Multiply({static_cast<float>(1 / 255.0)});
    const Size crop = {config.crop, config.crop};
    Fit fit = ShortSideCrop{config.resize, crop};
    if (config.squash) {
      const Size resized = {config.resize, config.resize};
      TWINCV_RETURN_IF_ERROR(CheckSize({"resize"}, resized));
      TWINCV_RETURN_IF_ERROR(CheckSize({"crop"}, crop));
      fit = StretchAndCrop(resized, crop, CropRounding::kHalfToEven);
    }
    return PreprocessOptions{.geometry = {fit},
                             .interpolation = *interpolation,
                             .normalization = normalization,
                             .input_type = DataType::kU8};
  });
}

Result<PreprocessOptions> Timm(const TimmConfig& config) {
  return Guard([&]() -> Result<PreprocessOptions> {
    const Size crop = config.input_size;
    TWINCV_RETURN_IF_ERROR(CheckSize({"input_size"}, crop));
    if (!config.squash && crop.width != crop.height) {
      return Invalid("input_size is ", crop, "; expected a square, or a crop_mode of squash");
    }
    const Result<int32_t> width = SideBeforeCrop(crop.width, config.crop_pct);
    const Result<int32_t> height = SideBeforeCrop(crop.height, config.crop_pct);
    TWINCV_RETURN_IF_ERROR(width.ok() ? height.status() : width.status());
    Result<PreprocessOptions> options =
        Torchvision({*width, crop.width, config.interpolation, config.mean, config.std,
                     Pipeline::kPillow, config.pillow});
    if (config.squash)
      options->geometry.fit = StretchAndCrop({*width, *height}, crop, CropRounding::kHalfToEven);
    return options;
  });
}

namespace {

Status ReadInputSize(const Setting& setting, Size& size) {
  const auto* sides = std::get_if<std::vector<double>>(&setting.value);
  if (sides == nullptr || sides->size() != 3 || (*sides)[0] != 3)
    return BadSetting(setting, "[3, height, width]");
  TWINCV_RETURN_IF_ERROR(Read({setting.name, (*sides)[1]}, size.height));
  return Read({setting.name, (*sides)[2]}, size.width);
}

// timm's transform looks at no other entry.
Status ReadTimm(std::string_view name, const Setting& setting, TimmConfig& config) {
  if (name == "input_size") return ReadInputSize(setting, config.input_size);
  if (name == "interpolation") return Read(setting, config.interpolation);
  if (name == "mean") return Read(setting, config.mean);
  if (name == "std") return Read(setting, config.std);
  if (name == "crop_pct") return Read(setting, config.crop_pct);
  if (name == "crop_border_pixels" && setting.value != decltype(setting.value)(0.0))
    return BadSetting(setting, "0");
  if (name != "crop_mode") return {};
  std::string mode;
  TWINCV_RETURN_IF_ERROR(Read(setting, mode));
  config.squash = mode == "squash";
  return config.squash || mode == "center" ? Status() : BadSetting(setting, "center or squash");
}

}  // namespace

Result<TimmConfig> TimmConfig::FromSettings(Span<const Setting> settings,
                                            std::optional<bool> test) {
  return Guard([&]() -> Result<TimmConfig> {
    // Takes the settings whose names have this prefix, as if they had none.
    const auto read = [&](std::string_view prefix, TimmConfig& config) -> Status {
      constexpr std::string_view kNested = "pretrained_cfg.";
      for (const Setting& setting : settings) {
        std::string_view name = setting.name;
        if (name.starts_with(kNested)) name.remove_prefix(kNested.size());
        if (!std::holds_alternative<std::monostate>(setting.value) && name.starts_with(prefix))
          TWINCV_RETURN_IF_ERROR(ReadTimm(name.substr(prefix.size()), setting, config));
      }
      return {};
    };
    TimmConfig trained = {.input_size = {}};
    TWINCV_RETURN_IF_ERROR(read("", trained));
    if (trained.input_size == Size())
      return Invalid("there is no input_size; expected the config.json of a timm model");
    TimmConfig tested = trained;
    const Status status = read("test_", tested);
    if (test == true) return {tested, status};
    Status warnings;
    if (!test && (tested.input_size != trained.input_size || tested.crop_pct != trained.crop_pct))
      warnings.Add(Warning::kUnusedTestSize);
    return {trained, warnings};
  });
}

}  // namespace presets
}  // namespace twincv
