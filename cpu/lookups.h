// Short windows across a row of 16-bit or float values whose taps lie close together. Each tap of a
// vector of sums is then picked out of a few neighbouring vectors, and the rows need no
// transposing.

#ifndef TWINCV_CPU_LOOKUPS_H_
#define TWINCV_CPU_LOOKUPS_H_

#include <cstdint>

#include "cpu/row_kernels.h"
#include "cpu/window_table.h"

namespace twincv::internal::cpu {

// Where the sums of a row find their channels: sum i is of window i / channels, and takes value
// x * step + offsets[i % channels] for the source's column x.
struct LookupLayout {
  int channels;
  int32_t step;
  int32_t offsets[kMaxChannels];
  int32_t readable = INT32_MAX;  // Values in the row. At least kLookupValues.
  bool compact = false;          // Whether the row holds just the windows, one after another.
};

// The most that the lookups of one tap load.
inline constexpr int32_t kLookupValues = 2 * Lookups::kMaxLayers * kMaxLanes;

// The most that a table takes.
constexpr int32_t LookupBytes(int32_t values, int32_t taps) {
  return 3 * RoundUpToVector(4 * taps * (values + kMaxLanes));
}

// The result has no layers if some vector's taps lie too far apart.
Lookups BuildLookups(const WindowTable& windows, const LookupLayout& layout, int lanes,
                     Arena& arena);

}  // namespace twincv::internal::cpu

#endif  // TWINCV_CPU_LOOKUPS_H_
