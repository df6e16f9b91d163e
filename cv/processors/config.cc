#include "cv/processors/config.h"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "common/host_device.h"

namespace twincv::internal {
namespace {

using nlohmann::json;

constexpr int kMaxDepth = 16;

// What every class takes.
constexpr std::string_view kCommonDefaults = R"("do_convert_rgb": null, "do_resize": true,
  "size": null, "default_to_square": true, "resample": 3, "do_center_crop": null, "crop_size": null,
  "do_rescale": true, "rescale_factor": 0.00392156862745098, "do_normalize": true,
  "image_mean": null, "image_std": null, "do_pad": null, "pad_size": null, "data_format": null,
  "input_data_format": null)";
constexpr std::string_view kVideoDefaults = R"("do_convert_rgb": true, "do_sample_frames": false,
  "num_frames": null, "fps": null, "return_metadata": false)";

static_assert(AreInOrder(Statistics::kHalf, Statistics::kClip, Statistics::kImageNet,
                         Statistics::kOwn));
constexpr std::string_view kStatistics[] = {
    R"("image_mean": [0.5, 0.5, 0.5], "image_std": [0.5, 0.5, 0.5])",
    R"("image_mean": [0.48145466, 0.4578275, 0.40821073],
       "image_std": [0.26862954, 0.26130258, 0.27577711])",
    R"("image_mean": [0.485, 0.456, 0.406], "image_std": [0.229, 0.224, 0.225])", ""};

// These are about the file itself, about labels or about what follows the model; or older versions
// wrote them, and none that twincv follows reads them.
constexpr std::string_view kWithoutEffect[] = {"auto_map",         "background_color",
                                               "character_list",   "device",
                                               "disable_grouping", "do_convert_annotations",
                                               "do_reduce_labels", "feature_extractor_type",
                                               "format",           "high_res_background_color",
                                               "ignore_index",     "image_processor_type",
                                               "image_seq_length", "mask_pad_size",
                                               "mask_size",        "max_num_patches",
                                               "model_type",       "num_labels",
                                               "ocr_lang",         "processor_class",
                                               "reduce_labels",    "return_segmentation_masks",
                                               "return_tensors",   "tesseract_config",
                                               "use_image_id",     "video_processor_type"};

// A class that has one of these settings is refused while it is true.
constexpr std::pair<std::string_view, const char*> kUnsupported[] = {
    {"apply_ocr", "twincv runs no OCR"},
    {"do_crop_margin", "that crop depends on the pixels"},
    {"do_grayscale", "twincv does not have torchvision's grey"},
    {"return_codebook_pixels", "those are for training"},
    {"return_image_mask", "that mask is random"}};

// Model types whose processor has another name.
constexpr std::pair<std::string_view, const char*> kModelTypes[] = {
    {"convnextv2", "ConvNext"}, {"cvt", "ConvNext"},          {"dinov2", "Bit"},
    {"internvl", "GotOcr2"},    {"qwen2_5_vl", "Qwen2VL"},    {"qwen3_vl", "Qwen2VL"},
    {"regnet", "ConvNext"},     {"resnet", "ConvNext"},       {"swin", "ViT"},
    {"swinv2", "ViT"},          {"table-transformer", "Detr"}};

json ParseObject(std::string_view text) {
  // Writing a value back recurses, so the parser must bound its depth.
  const auto limit_depth = [](int depth, json::parse_event_t /*event*/, json& /*value*/) {
    if (depth > kMaxDepth)
      Refuse("the JSON is nested more than ", kMaxDepth, " deep; expected a processor's settings");
    return true;
  };
  try {
    json object = json::parse(text, limit_depth);
    if (object.is_object()) return object;
  } catch (const json::exception& error) {
    Refuse("the settings are not JSON: ", error.what());
  }
  Refuse("the JSON is no object; expected a processor's settings");
}

json Members(std::string_view members) { return ParseObject(Concat("{", members, "}")); }

const json& At(const json& object, const char* key) {
  static const json kNull;
  return object.is_object() && object.contains(key) ? object[key] : kNull;
}

// Without the signs and the letter case in which a model's type and its class differ.
std::string Plain(std::string_view name) {
  std::string plain;
  for (const char c : name) {
    if (c != '_' && c != '-') plain += c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  }
  return plain;
}

const ProcessorRow* FindRow(std::string_view name, bool video) {
  for (const auto& [refused, reason] : video ? Span<const RefusedRow>() : RefusedImageRows()) {
    if (Plain(name) == Plain(refused))
      Refuse("twincv cannot reproduce ", refused, "ImageProcessor: ", reason);
  }
  for (const ProcessorRow& row : video ? VideoRows() : ImageRows()) {
    if (Plain(name) == Plain(row.name)) return &row;
  }
  return nullptr;
}

// As in transformers without trust_remote_code, a class that it has wins over the code that
// auto_map names, and the model's type counts where the file names no such class.
const ProcessorRow& RowOf(const json& given, bool video, bool& names_pillow) {
  const char* const kind = video ? "video_processor_type" : "image_processor_type";
  const json& remote = At(given, "auto_map");
  const bool has_code =
      !At(remote, video ? "AutoVideoProcessor" : "AutoImageProcessor").is_null() ||
      !At(remote, "AutoFeatureExtractor").is_null();
  const char* key = !At(given, kind).is_null() || has_code ? kind
                    : video                                ? "image_processor_type"
                                                           : "feature_extractor_type";
  if (const json& type = At(given, key); type.is_string()) {
    const auto& name = type.get_ref<const std::string&>();
    const size_t end = std::min({name.rfind("ImageProcessor"), name.rfind("VideoProcessor"),
                                 name.rfind("FeatureExtractor")});
    names_pillow = name.ends_with("Pil");
    if (const ProcessorRow* row = FindRow(name.substr(0, end), video)) return *row;
  }
  if (has_code)
    Refuse("auto_map is ", remote.dump(),
           "; expected a processor of transformers itself, since twincv runs no model's own code");
  const bool may_be_newer =
      !At(given, kind).is_null() && At(given, kind) != "Qwen2_5_VLImageProcessor";
  if (const json& type = At(given, "model_type"); type.is_string() && !may_be_newer) {
    std::string_view name = type.get_ref<const std::string&>();
    for (const auto& [model, processor] : kModelTypes) {
      if (name == model && FindRow(name, video) == nullptr) name = processor;
    }
    if (const ProcessorRow* row = FindRow(name, video)) return *row;
    if (At(given, key).is_null()) key = "model_type";
  }
  if (At(given, key).is_null())
    Refuse("there is no ", kind, " or model_type; expected a processor's settings");
  Refuse(key, " is ", At(given, key).dump(), "; expected one whose ", video ? "video" : "image",
         " processor twincv has");
}

std::optional<SizeFields> FieldsOf(const json& size) {
  constexpr std::pair<const char*, double SizeFields::*> kFields[] = {
      {"height", &SizeFields::height},
      {"width", &SizeFields::width},
      {"shortest_edge", &SizeFields::shortest_edge},
      {"longest_edge", &SizeFields::longest_edge},
      {"max_height", &SizeFields::max_height},
      {"max_width", &SizeFields::max_width},
      {"min_pixels", &SizeFields::min_pixels},
      {"max_pixels", &SizeFields::max_pixels}};
  SizeFields fields;
  unsigned present = 0;
  auto others = std::ranges::count_if(size, [](const json& value) { return !value.is_null(); });
  for (unsigned bit = 1; const auto& [key, field] : kFields) {
    if (const json& value = At(size, key); value.is_number()) {
      fields.*field = value.get<double>();
      if (fields.*field < 1 || fields.*field > 0x1p50 || fields.*field != std::floor(fields.*field))
        return std::nullopt;
      present |= bit;
      --others;
    }
    bit *= 2;
  }
  // The fields come in pairs, but for an edge alone.
  constexpr unsigned kValid[] = {0b11, 0b100, 0b1000, 0b1100, 0b110000, 0b11000000};
  return others == 0 && std::ranges::count(kValid, present) > 0 ? std::optional(fields)
                                                                : std::nullopt;
}

Settings::Entry EntryOf(const json& value) {
  Settings::Entry entry = {{}, value.dump(-1, ' ', false, json::error_handler_t::replace)};
  const auto is_list = [](const json& list) {
    return list.is_array() && std::ranges::all_of(list, &json::is_number);
  };
  if (value.is_boolean()) {
    entry.value = value.get<bool>();
  } else if (value.is_number()) {
    entry.value = value.get<double>();
  } else if (is_list(value)) {
    entry.value = value.get<std::vector<double>>();
  } else if (value.is_array() && std::ranges::all_of(value, [&](const json& pair) {
               return is_list(pair) && pair.size() == 2;
             })) {
    std::vector<double> numbers;
    for (const json& pair : value)
      numbers.insert(numbers.end(), {pair[0].get<double>(), pair[1].get<double>()});
    entry.value = std::move(numbers);
  } else if (const std::optional<SizeFields> fields =
                 value.is_object() ? FieldsOf(value) : std::nullopt) {
    entry.value = *fields;
  } else if (!value.is_null()) {
    entry.value = value.is_string() ? value.get<std::string>() : entry.json;
  }
  return entry;
}

bool Reads(const Settings& settings, std::string_view name) {
  const auto found = settings.entries.find(name);
  return found != settings.entries.end() && found->second.is_read;
}

json CurrentSize(const Settings& settings) { return json::parse(settings.entries.at("size").json); }

// Numbers and lists become sizes with names, and a budget of pixels moves into `size`.
void Standardize(const Settings& settings, json& given) {
  const bool is_square = given.contains("default_to_square") ? given["default_to_square"] != false
                                                             : settings.Flag("default_to_square");
  for (const std::string key : {"size", "high_res_size", "crop_size", "pad_size"}) {
    if (!given.contains(key)) continue;
    json& size = given[key];
    if (size.is_number()) {
      size = is_square || key == "crop_size" || key == "pad_size"
                 ? json{{"height", size}, {"width", size}}
                 : json{{"shortest_edge", size}};
    } else if (size.is_array() && size.size() == 2) {
      // Donut's list is the other way round.
      const size_t height =
          key == "size" && Reads(settings, "do_thumbnail") && !Reads(settings, "do_crop_margin")
              ? 1
              : 0;
      size = json{{"height", size[height]}, {"width", size[1 - height]}};
    }
  }
  if (!Reads(settings, "min_pixels") || settings.Has("min_pixels")) return;
  for (const auto& [old_key, key] :
       {std::pair{"min_pixels", "shortest_edge"}, {"max_pixels", "longest_edge"}}) {
    const json budget = At(given, old_key);
    given.erase(old_key);
    if (budget.is_null()) continue;
    if (!At(given, "size").is_object()) given["size"] = CurrentSize(settings);
    given["size"][key] = budget;
    given["size"].erase(old_key);
  }
}

// What the constructors of some classes do with their arguments. Each applies to the classes that
// have the first setting that it names.
void AdaptOldSettings(const Settings& defaults, json& given) {
  const auto take = [&](const char* key) {
    json value;
    if (Reads(defaults, key) && given.contains(key)) value.swap(given[key]);
    return value;
  };
  if (At(given, "size").is_null()) given.erase("size");
  for (const auto& [old_key, key] : {std::pair{"pad_and_return_pixel_mask", "do_pad"},
                                     {"norm_mean", "image_mean"},
                                     {"norm_std", "image_std"}}) {
    if (const json value = take(old_key); !value.is_null() && !given.contains(key))
      given[key] = value;
  }
  if (const json value = take("rescale"); !value.is_null()) given["do_rescale"] = value;
  if (const json side = take("image_size"); !side.is_null())
    given["size"] = {{"height", side}, {"width", side}};
  if (take("use_square_size") == true) given["size"] = {{"height", 224}, {"width", 224}};
  if (const json sampling = take("video_sampling"); sampling.is_object()) {
    given["num_frames"] = At(sampling, "max_frames");
    given["fps"] = At(sampling, "fps");
    if (!given.contains("size")) given["size"] = At(sampling, "video_size");
  }
  if (Reads(defaults, "max_size")) {
    const bool is_detr = Reads(defaults, "pad_and_return_pixel_mask");
    const json longest = is_detr && !given.contains("max_size") ? json(1333) : take("max_size");
    if (At(given, "size").is_number()) {
      given["size"] = {{"shortest_edge", given["size"]}, {"longest_edge", longest}};
    } else if (!is_detr && !longest.is_null() && !given.contains("size")) {
      given["size"] = CurrentSize(defaults);
      given["size"]["longest_edge"] = longest;
    }
  }
  // MiniMax's files have a size that its class replaces.
  if (Reads(defaults, "min_pixels") && At(given, "size") == json{672, 672}) given.erase("size");
}

bool HasNoEffect(std::string_view key) {
  // Those of Flava and Sapiens are for training.
  for (const char* prefix :
       {"_", "codebook_", "input_size_patches", "keypoint_", "mask_group_", "total_mask_"}) {
    if (key.starts_with(prefix)) return true;
  }
  return std::ranges::count(kWithoutEffect, key) > 0;
}

void CheckSupported(const Settings& settings) {
  for (const auto& [key, reason] : kUnsupported) {
    if (settings.Flag(key)) settings.RefuseValue(key, Concat("false, since ", reason));
  }
  if (settings.Has("data_format") && settings.Text("data_format") != "channels_first")
    settings.RefuseValue("data_format", "channels_first");
}

}  // namespace

Config ReadConfig(std::string_view text, bool video) {
  json given = ParseObject(text);
  if (json nested = At(given, video ? "video_processor" : "image_processor"); nested.is_object()) {
    if (!nested.contains("model_type") && given.contains("model_type"))
      nested["model_type"] = given["model_type"];
    given = std::move(nested);
  }
  Config config = {};
  config.row = &RowOf(given, video, config.names_pillow);
  Settings& settings = config.settings;
  for (const std::string_view members : {kCommonDefaults, video ? kVideoDefaults : "",
                                         kStatistics[static_cast<int>(config.row->statistics)],
                                         std::string_view(config.row->defaults)}) {
    json defaults = Members(members);
    Standardize(settings, defaults);
    for (const auto& [key, value] : defaults.items()) settings.entries[key] = EntryOf(value);
  }
  AdaptOldSettings(settings, given);
  Standardize(settings, given);
  given.erase("feature_extractor_type");
  given[video ? "video_processor_type" : "image_processor_type"] =
      Concat(config.row->name, video ? "Video" : "Image", "Processor");
  for (const auto& [key, value] : given.items()) {
    Settings::Entry entry = EntryOf(value);
    entry.is_read = Reads(settings, key);
    if (!entry.is_read && !value.is_null() && !HasNoEffect(key)) config.ignored.push_back(key);
    settings.entries[key] = std::move(entry);
  }
  CheckSupported(settings);
  return config;
}

Settings Override(Settings settings, std::string_view text) {
  json given = ParseObject(text);
  Standardize(settings, given);
  for (const auto& [key, value] : given.items()) {
    if (Reads(settings, key)) {
      settings.entries[key] = EntryOf(value);
    } else if (!value.is_null() && !HasNoEffect(key)) {
      Refuse(json(key).dump(), " is no setting of this processor that twincv has");
    }
  }
  CheckSupported(settings);
  return settings;
}

std::string JsonOf(const Settings& settings) {
  json all = json::object();
  for (const auto& [key, entry] : settings.entries) all[key] = json::parse(entry.json);
  return all.dump(2);
}

}  // namespace twincv::internal
