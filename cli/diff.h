// The diff subcommand.
#ifndef TWINCV_CLI_DIFF_H_
#define TWINCV_CLI_DIFF_H_

#include <optional>
#include <string>

#include "cli/inputs.h"

namespace twincv::cli {

struct DiffCommand {
  std::string first;
  std::string second;
  std::string heatmap = {};  // These two may be empty.
  std::string source = {};   // The image that both were made of.
  Decoding decoding = {};
  // With a plan, `first` is the source, and the plan's result for it takes its place.
  std::optional<Preprocess> plan = std::nullopt;
};

// Prints how the two differ, and returns whether all their values are equal.
bool RunDiff(const DiffCommand& command);

}  // namespace twincv::cli

#endif  // TWINCV_CLI_DIFF_H_
