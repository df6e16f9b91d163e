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

// No setting lies deep, and writing JSON back recurses. So what does is left out.
json ReadJson(const fs::path& path) {
  constexpr int kDeepest = 8;
  return AboutFile(path, [&] {
    std::ifstream file(path);
    if (!file) throw std::system_error(errno, std::generic_category());
    json entries = json::parse(file, [](int depth, json::parse_event_t /*event*/, json& /*value*/) {
      return depth <= kDeepest;
    });
    if (!entries.is_object()) throw std::runtime_error("expected a JSON object");
    return entries;
  });
}

// No preset has settings more than two levels down.
void Flatten(const std::string& prefix, const json& entries, std::vector<Setting>& settings) {
  for (const auto& [key, value] : entries.items()) {
    if (value.is_object() && std::ranges::count(prefix, '.') < 2) {
      Flatten(prefix + key + ".", value, settings);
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

PlanFile PlanOf(const Result<PreprocessOptions>& options, PixelFormat order = PixelFormat::kRgb) {
  return {.preprocess = Require(Preprocess::Create(Require(options))), .input_order = order};
}

Preset TimmPreset(const PresetFlags& flags) {
  fs::path path = *flags.config;
  if (fs::is_directory(path)) path /= "config.json";
  std::vector<Setting> settings;
  Flatten("", ReadJson(path), settings);
  return AboutFile(path, [&] {
    presets::TimmConfig config = Require(presets::TimmConfig::FromSettings(settings, flags.test));
    config.pillow = flags.pillow.value_or(config.pillow);
    return Preset{PlanOf(presets::Timm(config)), {path}};
  });
}

// As in transformers, a processor's file comes first if it holds the image processor's settings.
fs::path ProcessorFileIn(const fs::path& folder, bool video = false) {
  fs::path nested = folder / "processor_config.json";
  if (fs::is_regular_file(nested) &&
      ReadJson(nested)[video ? "video_processor" : "image_processor"].is_object())
    return nested;
  const fs::path own = folder / "video_preprocessor_config.json";
  return video && fs::is_regular_file(own) ? own : folder / "preprocessor_config.json";
}

Preset HuggingFacePreset(const PresetFlags& flags, Pipeline pipeline) {
  const fs::path path =
      fs::is_directory(*flags.config) ? ProcessorFileIn(*flags.config) : fs::path(*flags.config);
  std::vector<Setting> settings;
  Flatten("", ReadJson(path), settings);
  const fs::path model = path.parent_path() / "config.json";
  if (fs::is_regular_file(model))
    Flatten("", {{"model_type", ReadJson(model)["model_type"]}}, settings);
  return AboutFile(path, [&] {
    auto config = Require(presets::HuggingFaceConfig::FromSettings(settings));
    config.pillow = flags.pillow.value_or(config.pillow);
    PlanFile plan = PlanOf(presets::HuggingFace(config, pipeline));
    if (config.do_convert_rgb && !flags.drop_alpha) plan.background = ChannelValues{255};
    return Preset{plan, {path, model}};
  });
}

}  // namespace

std::string ProcessorJson(const fs::path& config, bool video) {
  const fs::path path = fs::is_directory(config) ? ProcessorFileIn(config, video) : config;
  json settings = ReadJson(path);
  if (const fs::path model = path.parent_path() / "config.json"; fs::is_regular_file(model))
    settings.emplace("model_type", ReadJson(model)["model_type"]);
  return settings.dump();
}

Preset PresetOf(const PresetFlags& flags) {
  if (flags.plan) {
    const PlanFile file = Require(PlanFile::Load(*flags.plan));
    if (file.has_processor())
      throw std::runtime_error(*flags.plan + ": holds a processor, which is for twincv process");
    return {file, {*flags.plan}};
  }
  const bool from_file = flags.name == "timm" || flags.name == "huggingface";
  const auto refuse_if = [&](bool unused, const char* flag) {
    if (unused)
      throw std::runtime_error(std::string(flag) + " does not apply to --preset " + flags.name);
  };
  refuse_if(flags.size && from_file, "--size");
  refuse_if(flags.resize && !flags.name.starts_with("torchvision"), "--resize");
  refuse_if(flags.config && !from_file, "--config");
  refuse_if(flags.processor && flags.name != "huggingface", "--processor");
  refuse_if(flags.drop_alpha && flags.name != "huggingface", "--drop-alpha");
  refuse_if(flags.mode && flags.name != "ultralytics", "--mode");
  refuse_if(flags.like && flags.name != "ultralytics", "--like");
  refuse_if(flags.test && flags.name != "timm", flags.test == true ? "--test" : "--no-test");
  const Pipeline pipeline =
      Require(Parse<Pipeline>(flags.processor.value_or(Name(Pipeline::kTorchvision))));
  if (flags.pillow && flags.name != "torchvision" && flags.name != "timm" &&
      pipeline != Pipeline::kPillow)
    throw std::runtime_error(
        "--pillow applies only to torchvision, timm, and huggingface with --processor pillow");
  if (from_file && !flags.config)
    throw std::runtime_error("--preset " + flags.name + " needs --config");
  if (from_file)
    return flags.name == "timm" ? TimmPreset(flags) : HuggingFacePreset(flags, pipeline);
  if (flags.name == "ultralytics") {
    return {PlanOf(presets::Ultralytics(flags.size.value_or(Size{640, 640}), 0,
                                        {flags.mode == "val", flags.like == "cuda"}),
                   PixelFormat::kBgr)};
  }

  presets::TorchvisionConfig config;
  if (flags.size && flags.size->width != flags.size->height)
    throw std::runtime_error("--size is not square; expected one side for torchvision's crop");
  if (flags.size) config.crop = flags.size->width;
  config.resize = flags.resize.value_or(config.resize);
  if (flags.name == "torchvision-v2") config.pipeline = Pipeline::kTorchvision;
  config.pillow = flags.pillow.value_or(config.pillow);
  return {PlanOf(presets::Torchvision(config))};
}

}  // namespace twincv::cli
