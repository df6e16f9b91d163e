// From a model's JSON to its row and its settings, as transformers reads it.

#ifndef TWINCV_CV_PROCESSORS_CONFIG_H_
#define TWINCV_CV_PROCESSORS_CONFIG_H_

#include <string>
#include <string_view>
#include <vector>

#include "cv/processors/row.h"

namespace twincv::internal {

struct Config {
  const ProcessorRow* row;
  Settings settings;
  std::vector<std::string> ignored;
  bool names_pillow;  // Whether the class's name ends in "Pil".
};

// These throw a Refusal.
Config ReadConfig(std::string_view json, bool video);
Settings Override(Settings settings, std::string_view json);

std::string JsonOf(const Settings& settings);

}  // namespace twincv::internal

#endif  // TWINCV_CV_PROCESSORS_CONFIG_H_
