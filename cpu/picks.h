// A nearest resize of packed 16-bit or float values, which only moves their bytes.

#ifndef TWINCV_CPU_PICKS_H_
#define TWINCV_CPU_PICKS_H_

#include <cstdint>

#include "common/resize.h"
#include "cpu/column_plan.h"
#include "cpu/table_cache.h"
#include "cpu/write.h"

namespace twincv::internal::cpu {

struct PickScratch {
  static constexpr int32_t kBytes = kStripValues * sizeof(float);

  TableCache<ColumnKey, Gather, Gather::MaxBytes(kBytes)> tables;
  int32_t offsets[kBytes];
  RunBuffer picked;
  RunBuffer widened;
};

inline bool TakesPicks(const ResizeJob& job) {
  return job.reader.depth != DataType::kU8 && job.reader.IsPacked() &&
         job.source.row_bytes[0] >= kBlockBytes && TakesOnePixel(job.columns.sampling) &&
         TakesOnePixel(job.rows.sampling);
}

// All that the job samples, which is not nothing.
void PickValues(const RowKernels& kernels, const ResizeJob& job, RowWriter& writer,
                PickScratch& scratch);

}  // namespace twincv::internal::cpu

#endif  // TWINCV_CPU_PICKS_H_
