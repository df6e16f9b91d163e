// The read and sample stages of a resize with any number of taps, for any type.

#ifndef TWINCV_CPU_WINDOWS_H_
#define TWINCV_CPU_WINDOWS_H_

#include <cstdint>

#include "common/resize.h"
#include "cpu/lookups.h"
#include "cpu/pixel_blocks.h"
#include "cpu/read.h"
#include "cpu/row_kernels.h"
#include "cpu/tuning.h"
#include "cpu/window_table.h"
#include "cpu/write.h"

namespace twincv::internal::cpu {

struct WindowScratch {
  // Up to four planes, with room for whole vectors after each. An odd number of cache lines, so
  // that rows do not compete for the same sets of a cache.
  static constexpr int32_t kRowValues =
      (kStripValues + kMaxChannels * kSlackBytes / 4 + 2 * kVectorBytes) | kMaxLanes;
  // More windows than any filter has open at once where they outgrow the ring.
  static constexpr int kOpenWindows = 8;

  RunBuffer source_rows[kMaxLanes];
  alignas(kVectorBytes) uint32_t
      transposed[(kMaxChunkValues + kMaxChannels * kBlockBytes) * kMaxLanes];
  alignas(kVectorBytes) uint32_t column_sums[(kChunkValues + kMaxChannels * 4) * kMaxLanes];
  alignas(kVectorBytes) uint32_t ring[2 * kMaxLanes][kRowValues];
  alignas(kVectorBytes) uint32_t open[kOpenWindows][kRowValues];
  int64_t long_sums[kRowValues];
  alignas(kVectorBytes) uint32_t sampled[kRowValues];
  RunBuffer rounded;
  // For an image whose vertical pass goes first. It holds at least one row of any image.
  uint8_t between_passes[kMaxChannels * kMaxSide];
  LookupTables lookups;
  BlockPlans blocks;
  WindowTables columns;
  WindowTables rows;
};

// All that the job samples, which is not nothing.
void SumWindows(const RowKernels& kernels, const ResizeJob& job, RowWriter& writer,
                ReadScratch& read, WindowScratch& scratch);

}  // namespace twincv::internal::cpu

#endif  // TWINCV_CPU_WINDOWS_H_
