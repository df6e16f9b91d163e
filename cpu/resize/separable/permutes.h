// ValueWindows whose taps are fetched by AVX-512 permutes. One permute picks from a run of 32
// neighbouring values, so the first taps of a vector must lie within a few such runs.

#ifndef TWINCV_CPU_RESIZE_SEPARABLE_PERMUTES_H_
#define TWINCV_CPU_RESIZE_SEPARABLE_PERMUTES_H_

#include <cstdint>

#include "cpu/resize/separable/value_windows.h"

namespace twincv::internal::cpu {

struct PermutedWindows : ValueWindows {
  int32_t runs;           // That each vector picks from. They adjoin.
  const int32_t* starts;  // For each vector, the byte at which its runs start.
  // For each value, the index of its first tap from there. For 16-bit values it is in both halves
  // of the lane.
  const int32_t* indices;
};

using PermuteTables = TableCache<ColumnKey, PermutedWindows,
                                 2 * ValueWindows::kListBytes + ValueWindows::kMaxWeightBytes>;

bool FitsPermutes(const ResizeJob& job);

// For a job that fits. The result is valid until the next call.
const PermutedWindows& GetPermutedWindows(const Strip& strip);

}  // namespace twincv::internal::cpu

#endif  // TWINCV_CPU_RESIZE_SEPARABLE_PERMUTES_H_
