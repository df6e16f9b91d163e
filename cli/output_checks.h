// Keeps outputs from replacing the user's own files. The usual cause is a forgotten name: after
// `--out *.jpg`, the first photo has become the output.

#ifndef TWINCV_CLI_OUTPUT_CHECKS_H_
#define TWINCV_CLI_OUTPUT_CHECKS_H_

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace twincv::cli {

enum class FileKind : uint8_t { kUnknown, kNpy, kOwnPng, kOtherPng, kOtherPicture };

struct Output {
  const char* flag;
  std::string path;  // None if empty.
  FileKind kind;     // kNpy or kOwnPng.
};

// Throws unless each output may be written. `arguments` are the command line's.
void CheckOutputs(const std::vector<Output>& outputs,
                  const std::vector<std::filesystem::path>& inputs,
                  const std::vector<std::string>& arguments);

}  // namespace twincv::cli

#endif  // TWINCV_CLI_OUTPUT_CHECKS_H_
