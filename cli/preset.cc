#include "cli/preset.h"

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <nlohmann/json.hpp>
#include <vector>

#include "cli/failure.h"

namespace twincv::cli {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;
using presets::Setting;

json ReadJson(const fs::path& path) {
  return AboutFile(path, [&] {
    std::ifstream file(path);
    if (!file) throw std::system_error(errno, std::generic_category());
    json entries = json::parse(file);
    if (!entries.is_object()) throw std::runtime_error("expected a JSON object");
    return entries;
  });
}

// No preset has settings more than one level down.
void Flatten(const std::string& prefix, const json& entries, std::vector<Setting>& settings) {
  for (const auto& [key, value] : entries.items()) {
    if (value.is_object() && prefix.empty()) {
      Flatten(key + ".", value, settings);
      continue;
    }
    Setting& setting = settings.emplace_back(Setting{prefix + key, {}});
    if (value.is_boolean()) {
      setting.value = value.get<bool>();
    } else if (value.is_number()) {
      setting.value = value.get<double>();
    } else if (value.is_array() && std::ranges::all_of(value, &json::is_number)) {
      setting.value = value.get<std::vector<double>>();
    } else if (!value.is_null()) {
      setting.value = value.is_string() ? value.get<std::string>()
                                        : std::string("a mixed or nested ") + value.type_name();
    }
  }
}

PreprocessOptions FromFile(const PresetFlags& flags) {
  if (!flags.config) throw std::runtime_error("--preset " + flags.name + " needs --config");
  const bool is_timm = flags.name == "timm";
  fs::path path = *flags.config;
  if (fs::is_directory(path)) path /= is_timm ? "config.json" : "preprocessor_config.json";
  std::vector<Setting> settings;
  Flatten("", ReadJson(path), settings);
  if (is_timm)
    return AboutFile(path, [&] {
      return Require(presets::Timm(Require(presets::TimmConfig::FromSettings(settings))));
    });

  if (const fs::path model = path.parent_path() / "config.json"; fs::is_regular_file(model)) {
    Flatten("", {{"model_type", ReadJson(model)["model_type"]}}, settings);
  }
  const Pipeline pipeline =
      Require(Parse<Pipeline>(flags.processor.value_or(Name(Pipeline::kTorchvision))));
  return AboutFile(path, [&] {
    return Require(presets::HuggingFace(Require(presets::HuggingFaceConfig::FromSettings(settings)),
                                        pipeline));
  });
}

}  // namespace

PreprocessOptions OptionsOf(const PresetFlags& flags) {
  const bool from_file = flags.name == "timm" || flags.name == "huggingface";
  const auto refuse_if = [&](bool unused, const char* flag) {
    if (unused)
      throw std::runtime_error(std::string(flag) + " does not apply to --preset " + flags.name);
  };
  refuse_if(flags.size && from_file, "--size");
  refuse_if(flags.resize && !flags.name.starts_with("torchvision"), "--resize");
  refuse_if(flags.config && !from_file, "--config");
  refuse_if(flags.processor && flags.name != "huggingface", "--processor");
  if (from_file) return FromFile(flags);
  if (flags.name == "ultralytics")
    return flags.size ? presets::Ultralytics(*flags.size) : presets::Ultralytics();

  presets::TorchvisionConfig config;
  if (flags.size && flags.size->width != flags.size->height)
    throw std::runtime_error("--size is not square; expected one side for torchvision's crop");
  if (flags.size) config.crop = flags.size->width;
  config.resize = flags.resize.value_or(config.resize);
  if (flags.name == "torchvision-v2") config.pipeline = Pipeline::kTorchvision;
  return Require(presets::Torchvision(config));
}

}  // namespace twincv::cli
