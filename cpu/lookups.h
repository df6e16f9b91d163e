// Short windows across a row of floats whose taps lie close together. Each tap of a vector of sums
// is then picked out of a few neighbouring vectors, and the rows need no transposing.

#ifndef TWINCV_CPU_LOOKUPS_H_
#define TWINCV_CPU_LOOKUPS_H_

#include <cstdint>

#include "common/interpolation.h"
#include "cpu/row_kernels.h"
#include "cpu/tuning.h"
#include "cpu/window_table.h"

namespace twincv::internal::cpu {

// Where the sums of a row find their channels: sum i is of window i / channels, and takes value
// x * step + offsets[i % channels] for the source's column x.
struct LookupLayout {
  int channels;
  int32_t step;
  int32_t offsets[kMaxChannels];
};

// Room for the tables of every plane of one strip.
class LookupTables {
 public:
  void Clear() { used_ = 0; }

  // For up to kMaxFilterTaps. It has no layers if some vector's taps lie too far apart.
  Lookups Add(const WindowTable& windows, const LookupLayout& layout, int lanes);

 private:
  static constexpr int32_t kEntries = (kRingValues + kMaxChannels * kMaxLanes) * kMaxFilterTaps;
  static constexpr int kFewestLanes = 4;

  alignas(kVectorBytes) int32_t indices_[kEntries];
  alignas(kVectorBytes) uint32_t weights_[kEntries];
  int32_t starts_[kEntries / kFewestLanes];
  int32_t used_ = 0;
};

}  // namespace twincv::internal::cpu

#endif  // TWINCV_CPU_LOOKUPS_H_
