// The read and sample stages of an 8-bit resize with up to two taps.

#ifndef TWINCV_CPU_TWO_TAPS_H_
#define TWINCV_CPU_TWO_TAPS_H_

#include <cstdint>

#include "common/resize.h"
#include "cpu/column_plan.h"
#include "cpu/row_kernels.h"
#include "cpu/tuning.h"
#include "cpu/write.h"

namespace twincv::internal::cpu {

struct TwoTapScratch {
  // Rows hold interleaved values, or up to three planes of kStripColumns.
  static constexpr int32_t kRowValues = kMaxChannels * kStripColumns;

  struct Rows {
    RunBuffer run;
    alignas(kVectorBytes) uint8_t short_rows[3][kBlockBytes];
    alignas(kVectorBytes) uint8_t converted[3][4 * kStripColumns];
    alignas(kVectorBytes) int16_t blended[2][kRowValues];
    alignas(kVectorBytes) uint8_t sampled[kRowValues + kSlackBytes];
  };

  Rows rows;
  ColumnPlanCache plans;
};

// All that the job samples, which is not nothing.
void BlendTwoTaps(const RowKernels& kernels, const ResizeJob& job, RowWriter& writer,
                  ReadScratch& read, TwoTapScratch& scratch);

}  // namespace twincv::internal::cpu

#endif  // TWINCV_CPU_TWO_TAPS_H_
