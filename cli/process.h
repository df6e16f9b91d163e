// twincv process: the results of a processor of transformers, as a .npy file for each key.
#ifndef TWINCV_CLI_PROCESS_H_
#define TWINCV_CLI_PROCESS_H_

#include <twincv/twincv.h>

#include <filesystem>
#include <string>
#include <vector>

namespace twincv::cli {

struct ProcessCommand {
  std::vector<std::string> paths;
  std::filesystem::path config;
  std::string plan;            // A file, in place of the config and the options.
  std::string changes = "{}";  // JSON
  ProcessorOptions options;
  std::filesystem::path out;  // A folder.
};

// `host` decodes, and may be `context` itself.
void RunProcess(const ProcessCommand& command, Context& host, Context& context);

}  // namespace twincv::cli

#endif  // TWINCV_CLI_PROCESS_H_
