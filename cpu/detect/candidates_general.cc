// Finds the candidates of any head or list of boxes, a row at a time.

#include "cpu/detect/kernels.h"

namespace twincv::internal::cpu {
namespace {

Key* Run(const CandidateCase& which, int64_t image, Key* keys) {
  for (int32_t row = 0; row < which.head.rows; ++row)
    which.head.ForEachKey(image, row, [&](Key key) { *keys++ = key; });
  return keys;
}

}  // namespace

extern const CandidateKernel kGeneralCandidates = {
    .name = "cpu/detect/candidates_general", .can_run = Always, .run = Run};

}  // namespace twincv::internal::cpu
