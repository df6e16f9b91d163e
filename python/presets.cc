// The presets, as arguments of twincv.Preprocess.

#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>

#include "python/bindings.h"
#include "python/plan.h"

namespace twincv::python {
namespace {

using presets::Setting;

void Flatten(const std::string& prefix, const nb::dict& entries, std::vector<Setting>& settings) {
  for (const auto& [key, value] : entries) {
    const std::string name = prefix + nb::str(key).c_str();
    // No preset has deeper settings, and a dictionary might hold itself.
    if (nb::isinstance<nb::dict>(value) && std::ranges::count(prefix, '.') < 2) {
      Flatten(name + ".", nb::borrow<nb::dict>(value), settings);
      continue;
    }
    Setting& setting = settings.emplace_back(Setting{name, {}});
    double number = 0;
    std::vector<double> numbers;
    if (nb::isinstance<nb::bool_>(value)) {
      setting.value = nb::cast<bool>(value);
    } else if (nb::try_cast(value, number)) {
      setting.value = number;
    } else if (nb::try_cast(value, numbers)) {
      setting.value = numbers;
    } else if (!value.is_none()) {
      setting.value = std::string(nb::str(value).c_str());
    }
  }
}

std::vector<Setting> ToSettings(const nb::dict& entries) {
  std::vector<Setting> settings;
  Flatten("", entries, settings);
  return settings;
}

// Whether `text` is the second of two names, in any letter case.
bool IsSecond(const char* name, nb::handle text, std::string_view first, std::string_view second) {
  ToText(name, text);
  const nb::object lower = CallMethod(text, "lower");
  if (ToText(name, lower) != first && ToText(name, lower) != second)
    Raise(PyExc_ValueError, "{} is {!r}; expected {} or {}", name, text, first, second);
  return ToText(name, lower) == second;
}

// torchvision has its sizes as (height, width), and twincv the other way round.
int32_t ToSquareSide(const char* name, nb::handle size) {
  if (PySequence_Check(size.ptr()) == 0) return ToInteger(name, size);
  const auto [width, height] = ToSideOrSize(name, size);
  if (width != height)
    Raise(PyExc_ValueError,
          "{} is {!r}; expected one side, or two that are equal (for others, give a fit)", name,
          size);
  return width;
}

// From a name, torchvision's InterpolationMode, or Pillow's Resampling or its number.
nb::object FilterName(nb::handle interpolation) {
  nb::object value = nb::getattr(interpolation, "value", interpolation);
  uint8_t number = 0;
  if (!PyLong_CheckExact(value.ptr()) || !nb::try_cast(value, number) ||
      number > static_cast<int>(Resample::kHamming))
    return value;
  return nb::str(Name(static_cast<Resample>(number)));
}

void SetPillow(nb::handle pillow, int32_t& version) {
  if (!pillow.is_none()) version = ToInteger("pillow", pillow);
}

nb::dict Ultralytics(nb::handle size, nb::handle stride, nb::handle mode, nb::handle like) {
  return FromOptions({Check(presets::Ultralytics(
      ToSideOrSize("size", size), ToInteger("stride", stride),
      {IsSecond("mode", mode, "predict", "val"), IsSecond("like", like, "cpu", "cuda")}))});
}

nb::dict Torchvision(nb::handle resize, nb::handle crop, nb::handle interpolation, nb::handle mean,
                     nb::handle std, nb::handle version, nb::handle tensors, nb::handle pillow) {
  const nb::object number = CallMethod(CallMethod(nb::str(version), "lower"), "removeprefix", "v");
  if (!number.equal(nb::str("1")) && !number.equal(nb::str("2")))
    Raise(PyExc_ValueError, "version is {!r}; expected v1 or v2", version);
  const bool is_v2 = number.equal(nb::str("2"));
  const nb::object filter = FilterName(interpolation);
  const bool is_exact = CallMethod(CallMethod(nb::str(filter), "lower"), "replace", "_", "-")
                            .equal(nb::str("nearest-exact"));
  presets::TorchvisionConfig config = {
      .resize = ToSquareSide("resize", resize),
      .crop = ToSquareSide("crop", crop),
      .interpolation = is_exact ? Resample::kNearest : ToEnum<Resample>("interpolation", filter),
      .pipeline = is_v2             ? Pipeline::kTorchvision
                  : ToFlag(tensors) ? Pipeline::kTorchvisionV1
                                    : Pipeline::kPillow,
      .squash = PySequence_Check(resize.ptr()) != 0 && nb::len(resize) == 2};
  SetPillow(pillow, config.pillow);
  if (!mean.is_none()) config.mean = ToValues("mean", mean);
  if (!std.is_none()) config.std = ToValues("std", std);
  PlanOptions options = {Check(presets::Torchvision(config)), PixelFormat::kRgb};
  if (is_exact && config.pipeline != Pipeline::kPillow)
    options.interpolation = Interpolation::kTorchNearestExact;
  return FromOptions(options);
}

nb::dict Timm(const nb::dict& entries, nb::handle test, nb::handle pillow) {
  const std::vector<Setting> settings = ToSettings(entries);
  auto config = Check(presets::TimmConfig::FromSettings(
      settings, test.is_none() ? std::nullopt : std::optional(ToFlag(test))));
  SetPillow(pillow, config.pillow);
  return FromOptions({Check(presets::Timm(config)), PixelFormat::kRgb});
}

nb::dict HuggingFace(const nb::dict& entries, nb::handle processor, nb::handle pillow) {
  const std::vector<Setting> settings = ToSettings(entries);
  auto config = Check(presets::HuggingFaceConfig::FromSettings(settings));
  SetPillow(pillow, config.pillow);
  PlanOptions options = {
      Check(presets::HuggingFace(config, ToEnum<Pipeline>("processor", processor))),
      PixelFormat::kRgb};
  if (config.do_convert_rgb) options.background = nb::make_tuple(255, 255, 255);
  return FromOptions(options);
}

nb::dict MmDeploy(nb::handle json) {
  return FromOptions(
      OptionsOf(Check(presets::MmDeploy(ToText("the config", json))), PixelFormat::kBgr));
}

nb::dict DeepStream(const nb::dict& entries, nb::handle size, nb::handle mean_planes) {
  presets::DeepStreamOptions options;
  if (!size.is_none()) options.size = ToSideOrSize("size", size);
  const auto planes = mean_planes.is_none() ? FloatArray() : nb::cast<FloatArray>(mean_planes);
  options.mean_image = {planes.data(), planes.is_valid() ? planes.size() : 0};
  return FromOptions(
      OptionsOf(Check(presets::DeepStream(ToSettings(entries), options)), PixelFormat::kRgb));
}

}  // namespace

void BindPresets(nb::module_& module) {
  Define(module, "ultralytics", Ultralytics);
  Define(module, "torchvision", Torchvision);
  Define(module, "timm", Timm);
  Define(module, "huggingface", HuggingFace);
  Define(module, "mmdeploy", MmDeploy);
  Define(module, "deepstream", DeepStream);
}

}  // namespace twincv::python
