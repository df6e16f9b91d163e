// From the flags that choose a preset to its options.

#ifndef TWINCV_CLI_PRESET_H_
#define TWINCV_CLI_PRESET_H_

#include <twincv/twincv.h>

#include <optional>
#include <string>

namespace twincv::cli {

// A flag that the preset has no use for is an error.
struct PresetFlags {
  std::string name;
  std::optional<Size> size;
  std::optional<int32_t> resize;
  std::optional<std::string> config;
  std::optional<std::string> processor;
};

PreprocessOptions OptionsOf(const PresetFlags& flags);

}  // namespace twincv::cli

#endif  // TWINCV_CLI_PRESET_H_
