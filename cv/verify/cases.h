// What Verify runs.
#ifndef TWINCV_CV_VERIFY_CASES_H_
#define TWINCV_CV_VERIFY_CASES_H_

#include <cstdint>

#include "cv/verify/trial.h"

namespace twincv::internal {

struct CheckedOperation {
  const char* name;
  Status (*run)(Trial&);  // Draws one case, and makes its call.
  uint64_t hash;          // Of the fixed cases.
  bool large = false;     // Whether it has a few large cases rather than many small ones.
};

Span<const CheckedOperation> CheckedOperations();

}  // namespace twincv::internal

#endif  // TWINCV_CV_VERIFY_CASES_H_
