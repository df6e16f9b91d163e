// The diff subcommand.
#ifndef TWINCV_CLI_DIFF_H_
#define TWINCV_CLI_DIFF_H_

#include <string>

namespace twincv::cli {

struct DiffCommand {
  std::string first;
  std::string second;
  std::string heatmap;  // May be empty.
};

// Prints how the two differ, and returns whether all their values are equal.
bool RunDiff(const DiffCommand& command);

}  // namespace twincv::cli

#endif  // TWINCV_CLI_DIFF_H_
