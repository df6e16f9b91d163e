// The values of flags that have a syntax of their own. These throw an error that names the flag.
#ifndef TWINCV_CLI_FLAGS_H_
#define TWINCV_CLI_FLAGS_H_

#include <string_view>

#include "cli/inputs.h"

namespace twincv::cli {

// "640" or "640x384".
Size ParseSize(const char* flag, std::string_view text);

// "nv12:1920x1080".
RawFormat ParseRaw(std::string_view text);

}  // namespace twincv::cli

#endif  // TWINCV_CLI_FLAGS_H_
