// Resizes a band of one image's rows on one thread.
#ifndef TWINCV_CPU_RESIZE_H_
#define TWINCV_CPU_RESIZE_H_

#include <cstdint>

#include "common/resize.h"
#include "cpu/column_plan.h"
#include "cpu/row_kernels.h"
#include "cpu/tuning.h"
#include "cpu/write.h"

namespace twincv::internal::cpu {

// One thread's memory, of the same size whatever the image. Rows hold interleaved values, or up to
// three planes of kStripColumns.
struct ResizeScratch {
  static constexpr int32_t kRowValues = kMaxChannels * kStripColumns;

  struct Rows {
    alignas(kVectorBytes) uint8_t short_rows[3][kBlockBytes];
    alignas(kVectorBytes) uint8_t converted[3][2 * kStripColumns];
    alignas(kVectorBytes) int16_t blended[2][kRowValues];
    alignas(kVectorBytes) uint8_t sampled[kRowValues];
  };

  // Vectors reach past a row's last value, so these start out defined.
  Rows rows = {};
  WriteScratch write = {};
  ColumnPlanCache plans;
};

// Output rows in [begin, end).
void ResizeBand(const RowKernels& kernels, const ResizeCall& call, const ResizeJob& job,
                int32_t begin, int32_t end, ResizeScratch& scratch);

}  // namespace twincv::internal::cpu

#endif  // TWINCV_CPU_RESIZE_H_
