// The read and sample stages of OpenCV's cubic and Lanczos filters on packed bytes. Their sums are
// never rounded between the passes, which allows narrower arithmetic than cpu/windows.h has.

#ifndef TWINCV_CPU_MANY_TAPS_H_
#define TWINCV_CPU_MANY_TAPS_H_

#include <cstdint>

#include "common/resize.h"
#include "cpu/column_plan.h"
#include "cpu/pixel_blocks.h"
#include "cpu/row_kernels.h"
#include "cpu/table_cache.h"
#include "cpu/tuning.h"
#include "cpu/write.h"

namespace twincv::internal::cpu {

struct ManyTapScratch {
  static constexpr int32_t kPairBytes = 2 * kStripValues;

  TableCache<ColumnKey, TapPairs,
             kMaxFilterTaps / 2 * (Gather::MaxBytes(kPairBytes) + 2 * kPairBytes)>
      tables;
  int32_t offsets[kPairBytes];
  alignas(kVectorBytes) uint8_t short_rows[2][kBlockBytes];
  // An odd number of cache lines, so that rows do not compete for the same sets of a cache.
  alignas(kVectorBytes) uint32_t ring[kMaxFilterTaps + 1][kStripValues + kMaxLanes];
  alignas(kVectorBytes) uint8_t sampled[kStripValues + kSlackBytes];
};

inline bool TakesManyTaps(const ResizeJob& job) {
  return job.arithmetic == Arithmetic::kFixed && job.column_shift == 0 && job.reader.IsPacked() &&
         !(TakesPixelBlocks(job) && job.columns.step > kManyTapStep);
}

// All that the job samples, which is not nothing.
void SumManyTaps(const RowKernels& kernels, const ResizeJob& job, RowWriter& writer,
                 ManyTapScratch& scratch);

}  // namespace twincv::internal::cpu

#endif  // TWINCV_CPU_MANY_TAPS_H_
