// The identify subcommand.
#ifndef TWINCV_CLI_IDENTIFY_H_
#define TWINCV_CLI_IDENTIFY_H_

#include <optional>
#include <string>

#include "cli/pixel_files.h"

namespace twincv::cli {

struct IdentifyCommand {
  std::string source;
  std::string tensor;
  Decoding decoding;
  std::optional<Preprocess> plan;
};

// `name` is the tensor's, for an error.
Identification IdentifyStack(Context& context, const Source& source, const std::string& name,
                             const Stack& tensor, const std::optional<Preprocess>& plan);

// Prints what it finds. Returns whether it found the pipeline, and any plan gives the same values.
bool RunIdentify(const IdentifyCommand& command);

}  // namespace twincv::cli

#endif  // TWINCV_CLI_IDENTIFY_H_
