// The verify subcommand.
#ifndef TWINCV_CLI_VERIFY_H_
#define TWINCV_CLI_VERIFY_H_

#include <twincv/twincv.h>

namespace twincv::cli {

// Prints the report, and returns whether it passed.
bool RunVerify(const VerifyOptions& options, bool as_json);

}  // namespace twincv::cli

#endif  // TWINCV_CLI_VERIFY_H_
