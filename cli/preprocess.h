// twincv preprocess: image files to a tensor in a .npy file.
#ifndef TWINCV_CLI_PREPROCESS_H_
#define TWINCV_CLI_PREPROCESS_H_

#include <twincv/twincv.h>

#include <optional>
#include <string>
#include <vector>

#include "cli/inputs.h"
#include "cli/preset.h"

namespace twincv::cli {

struct PreprocessCommand {
  std::vector<std::string> paths;
  Decoding decoding;
  Preset preset;
  std::string out;
  std::string preview;  // These two: none if empty.
  std::string mask;
  std::vector<std::string> arguments;  // The whole command line.
};

// Holds a few images at a time, however many there are. `host` is a context on the CPU.
void RunPreprocess(const PreprocessCommand& command, Context& host, Context& context);

}  // namespace twincv::cli

#endif  // TWINCV_CLI_PREPROCESS_H_
