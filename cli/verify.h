// The verify subcommand.
#ifndef TWINCV_CLI_VERIFY_H_
#define TWINCV_CLI_VERIFY_H_

#include <twincv/twincv.h>

#include <optional>
#include <string>

namespace twincv::cli {

// Prints the report, and returns whether it passed.
bool RunVerify(const VerifyOptions& options, const std::optional<std::string>& plan, bool as_json);

}  // namespace twincv::cli

#endif  // TWINCV_CLI_VERIFY_H_
