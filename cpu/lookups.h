// Short windows across a row of 16-bit or float values. One table says where the first tap of each
// sum is, and the others lie further along the row, so the rows need no transposing.

#ifndef TWINCV_CPU_LOOKUPS_H_
#define TWINCV_CPU_LOOKUPS_H_

#include <cstdint>

#include "common/resize.h"
#include "cpu/column_plan.h"
#include "cpu/row_kernels.h"
#include "cpu/table_cache.h"
#include "cpu/window_table.h"
#include "cpu/write.h"

namespace twincv::internal::cpu {

// The most columns in a strip of such a job, or 0 if it is not one.
int32_t LookupColumns(const ResizeJob& job);

// Makes each row of `place` in one pass from two rows of the source, if the job allows that and is
// faster for it.
bool TryBlend(const RowKernels& kernels, const ResizeJob& job, const Lookups& columns,
              const WindowTable& rows, const Rect& place, const RowWriter& writer);

class LookupTables {
 public:
  // For the source's own rows if they are packed. Otherwise for any plane that RowReader gives of
  // the windows' span. Takes up to kStripValues sums, and is valid until the next call.
  const Lookups& Get(const ResizeJob& job, const Axis& columns, const WindowTable& windows,
                     int lanes);

 private:
  static constexpr int32_t kSumBytes = kStripValues * sizeof(float);

  // A block holds four values, so it takes at most four layers.
  TableCache<ColumnKey, Lookups, 4 * Gather::LayerBytes(kSumBytes) + kMaxLookupTaps * kSumBytes>
      cache_;
  int32_t offsets_[kSumBytes];
};

}  // namespace twincv::internal::cpu

#endif  // TWINCV_CPU_LOOKUPS_H_
