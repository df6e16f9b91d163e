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
  std::optional<RawFormat> raw;
  YuvEncoding yuv;
  Preset preset;
  std::string out;
  std::string preview;  // These two: none if empty.
  std::string mask;
  std::vector<std::string> arguments;  // The whole command line.
};

// Holds one image at a time, however many there are.
void RunPreprocess(const PreprocessCommand& command, Context& context);

}  // namespace twincv::cli

#endif  // TWINCV_CLI_PREPROCESS_H_
