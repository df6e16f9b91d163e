// The presets, as arguments of twincv.Preprocess.

#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "python/bindings.h"
#include "python/options.h"

namespace twincv::python {
namespace {

using presets::Setting;

void Flatten(const std::string& prefix, const nb::dict& entries, std::vector<Setting>& settings) {
  for (const auto& [key, value] : entries) {
    const std::string name = prefix + nb::str(key).c_str();
    // No preset has deeper settings, and a dictionary might hold itself.
    if (nb::isinstance<nb::dict>(value) && prefix.empty()) {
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

template <typename Config>
Config ConfigOf(const nb::dict& entries) {
  std::vector<Setting> settings;
  Flatten("", entries, settings);
  return Check(Config::FromSettings(settings));
}

nb::dict Ultralytics(nb::handle size, nb::handle stride) {
  return FromOptions(presets::Ultralytics(ToSideOrSize("size", size), ToInteger("stride", stride)));
}

nb::dict Torchvision(nb::handle resize, nb::handle crop, nb::handle interpolation, nb::handle mean,
                     nb::handle std, nb::handle pipeline) {
  presets::TorchvisionConfig config = {
      .resize = ToInteger("resize", resize),
      .crop = ToInteger("crop", crop),
      .interpolation = ToEnum<Resample>("interpolation", interpolation),
      .pipeline = ToEnum<Pipeline>("pipeline", pipeline)};
  if (!mean.is_none()) config.mean = ToValues("mean", mean);
  if (!std.is_none()) config.std = ToValues("std", std);
  return FromOptions(Check(presets::Torchvision(config)));
}

nb::dict Timm(const nb::dict& entries) {
  return FromOptions(Check(presets::Timm(ConfigOf<presets::TimmConfig>(entries))));
}

nb::dict HuggingFace(const nb::dict& entries, nb::handle processor) {
  const auto config = ConfigOf<presets::HuggingFaceConfig>(entries);
  nb::dict arguments =
      FromOptions(Check(presets::HuggingFace(config, ToEnum<Pipeline>("processor", processor))));
  if (config.do_convert_rgb) arguments["background"] = nb::make_tuple(255, 255, 255);
  return arguments;
}

}  // namespace

void BindPresets(nb::module_& module) {
  module.def("ultralytics", Ultralytics, kAny, kAny);
  module.def("torchvision", Torchvision, kAny, kAny, kAny, kAny, kAny, kAny);
  module.def("timm", Timm);
  module.def("huggingface", HuggingFace, kAny, kAny);
}

}  // namespace twincv::python
