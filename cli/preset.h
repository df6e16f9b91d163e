// From the flags that choose a preset to its options.

#ifndef TWINCV_CLI_PRESET_H_
#define TWINCV_CLI_PRESET_H_

#include <twincv/twincv.h>

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace twincv::cli {

// A flag that the preset has no use for is an error.
struct PresetFlags {
  std::string name;
  std::optional<Size> size;
  std::optional<int32_t> resize;
  std::optional<std::string> config;
  std::optional<std::string> processor;
  std::optional<int32_t> pillow = {};
  std::optional<std::string> mode = {};
  std::optional<std::string> like = {};
  std::optional<bool> test = {};
  bool drop_alpha = false;
  std::optional<std::string> plan = {};  // A file, in place of all the others.
};

struct Preset {
  PlanFile plan;                                  // It has no processor.
  std::vector<std::filesystem::path> files = {};  // Those that its settings came from.
};

Preset PresetOf(const PresetFlags& flags);

// The text for Processor::FromJson, from a model's file or folder.
std::string ProcessorJson(const std::filesystem::path& config, bool video);

}  // namespace twincv::cli

#endif  // TWINCV_CLI_PRESET_H_
