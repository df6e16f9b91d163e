// The tables that take source rows to one strip of output columns, and a cache of them.
#ifndef TWINCV_CPU_COLUMN_PLAN_H_
#define TWINCV_CPU_COLUMN_PLAN_H_

#include <array>
#include <cstdint>

#include "common/resize.h"
#include "cpu/gather.h"
#include "cpu/row_kernels.h"
#include "cpu/table_cache.h"
#include "cpu/tuning.h"

namespace twincv::internal::cpu {

// Everything that a ColumnPlan depends on.
struct ColumnKey {
  bool rows_are_whole;  // Whether every output row comes from one source row.
  Reader reader;
  Axis columns;  // With begin and end narrowed to the strip.
  std::array<int32_t, kMaxPlanes> row_bytes;
  uint8_t taps = 2;

  friend bool operator==(const ColumnKey&, const ColumnKey&) = default;
};

// From a packed source, values are fetched straight from the source, interleaved in the output's
// order. Otherwise the components of only the sampled columns are gathered into planes and
// converted, and values are fetched from each of those planes. Where few columns go unsampled, it
// is cheaper to convert the whole run of them.
struct ColumnPlan {
  Gather components[3];
  int32_t converted_columns = 0;
  int32_t run_start = -1;  // Of that run, if there is one.

  int32_t values = 0;  // In one sampled row, or in each of its planes.
  // If every tap is whole, the output is a choice of source pixels and nothing is blended.
  bool picks = false;
  Gather pick;
  ColumnBlend blend;
};

class ColumnPlanCache {
 public:
  // Valid until the next call.
  const ColumnPlan& Get(const RowKernels& kernels, const ColumnKey& key);

 private:
  static constexpr int32_t kMaxPairBytes = 2 * kMaxChannels * kStripColumns;

  ColumnPlan Build(const RowKernels& kernels, const ColumnKey& key, Arena& arena);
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

#endif  // TWINCV_CPU_COLUMN_PLAN_H_
