// Turns a group of source rows into pairs of columns.

#ifndef TWINCV_CPU_RESIZE_ANTIALIASED_TRANSPOSE_H_
#define TWINCV_CPU_RESIZE_ANTIALIASED_TRANSPOSE_H_

#include <cstdint>

#include "common/math/read.h"
#include "cpu/simd/target.h"

namespace twincv::internal::cpu {

// Pixels are transposed in runs of a multiple of this many.
inline constexpr int kTransposedPixels = kBlockBytes;

// The rows of packed pixels, or of one plane.
struct GroupRows {
  const uint8_t* rows[kMaxLanes];  // From the top down, one for each lane.
  int32_t row_bytes;               // No load passes these. The last may start before `rows`.
  int step;                        // Bytes in a pixel.
  int channels;                    // Those that these rows hold,
  uint8_t offsets[kMaxChannels];   // and their places in a pixel.
};

// A pair of columns has a vector for each of `channels`, and `pairs` points to the first that these
// rows hold. Pixels beyond the rows get arbitrary values.
void TransposeToPairs(const Simd& simd, const GroupRows& group, int32_t x, int32_t count,
                      int channels, uint32_t* pairs);

}  // namespace twincv::internal::cpu

#endif  // TWINCV_CPU_RESIZE_ANTIALIASED_TRANSPOSE_H_
