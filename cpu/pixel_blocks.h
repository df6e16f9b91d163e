// Windows across packed 8-bit pixels of three or four channels. Each 16-byte block of a vector sums
// one pixel, from loads at its window, so the rows need no transposing.

#ifndef TWINCV_CPU_PIXEL_BLOCKS_H_
#define TWINCV_CPU_PIXEL_BLOCKS_H_

#include <cstdint>

#include "common/resize.h"
#include "cpu/row_kernels.h"
#include "cpu/table_cache.h"
#include "cpu/window_table.h"

namespace twincv::internal::cpu {

inline bool TakesPixelBlocks(const ResizeJob& job) {
  return job.reader.depth == DataType::kU8 && job.reader.IsPacked() && job.reader.channels >= 3 &&
         MaxTaps(job.columns) <= kMaxBlockTaps;
}

// One strip's. The loads of its last windows may pass the row's end, so they take a copy.
struct BlockPlan {
  PixelBlocks body;
  PixelBlocks tail;
  int32_t tail_start;  // In the row's bytes.
  int32_t tail_bytes;
};

class BlockPlans {
 public:
  // For padded windows of up to kStripValues sums. Valid until the next call.
  const BlockPlan& Get(const ResizeJob& job, const Axis& columns, const WindowTable& windows,
                       Lanes lanes, int vector_lanes);

  // Takes kRowsAtOnce of each.
  void Sum(const RowKernels& kernels, const BlockPlan& plan, const uint8_t* const* rows,
           ptrdiff_t ahead, uint32_t* const* sums);

 private:
  struct Key {
    Reader reader;
    Axis columns;
    int32_t row_bytes;
    Lanes lanes;
    uint8_t shift;

    bool operator==(const Key&) const = default;
  };

  static constexpr int32_t kPixels = kStripValues / 3 + 2 * kMaxLanes;

  TableCache<Key, BlockPlan, (kMaxBlockTaps + 1) * (kBlockBytes + 1) * kPixels> cache_;
  uint8_t tails_[kRowsAtOnce][2 * (kMaxBlockTaps * kMaxChannels + kBlockBytes)];
};

}  // namespace twincv::internal::cpu

#endif  // TWINCV_CPU_PIXEL_BLOCKS_H_
