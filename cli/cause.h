// Guesses why two pipelines disagree.
#ifndef TWINCV_CLI_CAUSE_H_
#define TWINCV_CLI_CAUSE_H_

#include <string>

#include "cli/stack.h"

namespace twincv::cli {

// For stacks with the same sides, which differ by up to `largest`. Empty if no cause fits.
std::string LikelyCause(const Stack& a, const Stack& b, double largest);

// With 6 digits.
std::string NumberText(double value);

}  // namespace twincv::cli

#endif  // TWINCV_CLI_CAUSE_H_
