// The tables of linear_u8.cc for one strip of output columns, and a cache of them.

#ifndef TWINCV_CPU_RESIZE_LINEAR_U8_PLAN_H_
#define TWINCV_CPU_RESIZE_LINEAR_U8_PLAN_H_

#include <cstdint>

#include "cpu/resize/byte_weights.h"
#include "cpu/resize/table_cache.h"
#include "cpu/tuning.h"

namespace twincv::internal::cpu {

// From a packed source, values are fetched straight from the source, interleaved in the output's
// order. Otherwise the components of only the sampled columns are gathered into planes and
// converted, and values are fetched from each of those planes. Where few columns go unsampled, it
// is cheaper to convert the whole run of them.
struct ColumnPlan {
  Gather components[3];
  int32_t converted_columns = 0;
  int32_t run_start = -1;  // The first column of that run, or -1 if columns are gathered.

  int32_t values = 0;  // In one sampled row, or in each of its planes.
  // If every tap is whole, the output is a choice of source pixels and nothing is blended.
  bool picks = false;
  Gather pick;
  ColumnBlend blend;
};

class ColumnPlanCache {
 public:
  // TapsAt for `count` outputs from `first` on.
  using ListTaps = void (*)(const Axis&, Direction, int32_t first, int32_t count, Taps*);

  // The key's variant says whether every output row comes from one source row. The result is valid
  // until the next call.
  const ColumnPlan& Get(const ColumnKey& key, ListTaps list_taps);

 private:
  static constexpr int32_t kMaxPairBytes = 2 * kMaxChannels * kStripColumns;

  ColumnPlan Build(const ColumnKey& key, ListTaps list_taps, Arena& arena);
  void BuildComponents(const ColumnKey& key, ColumnPlan& plan, Arena& arena);

  TableCache<ColumnKey, ColumnPlan,
             3 * Gather::MaxBytes(4 * kStripColumns) + Gather::MaxBytes(kMaxPairBytes) +
                 2 * kMaxPairBytes>
      cache_;

  Taps taps_[kStripColumns];
  int32_t source_columns_[2 * kStripColumns];
  int32_t offsets_[kMaxPairBytes];
};

}  // namespace twincv::internal::cpu

#endif  // TWINCV_CPU_RESIZE_LINEAR_U8_PLAN_H_
