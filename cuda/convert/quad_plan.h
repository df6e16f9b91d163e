// How four neighbouring 8-bit pixels, in any format, become words of a tile's row.

#ifndef TWINCV_CUDA_CONVERT_QUAD_PLAN_H_
#define TWINCV_CUDA_CONVERT_QUAD_PLAN_H_

#include <cstdint>

#include "common/math/read.h"
#include "common/math/write.h"

namespace twincv::internal::cuda {

struct QuadPlan {
  // One of the words that hold the pixels.
  struct Word {
    uint8_t plane;
    uint8_t shift_y;
    uint8_t quad_bytes;  // Of four pixels in that plane. With 2, this is half a word.
    uint8_t offset;      // Among those.
  };
  // Any four of 16 bytes: selectors for the first two words, for the last two, and for both
  // results.
  struct Shuffle {
    uint32_t low;
    uint32_t high;
    uint32_t both;
    uint32_t opaque;  // Bits to set afterwards.
  };

  int32_t word_count;
  Word words[4];
  // For a conversion: Y and then U, V, U, V; or R, G and B. Its results are a word per channel.
  Shuffle inputs[3];
  Shuffle outputs[kMaxChannels];
};

QuadPlan MakeQuadPlan(const Reader& reader, const Writer& writer);

}  // namespace twincv::internal::cuda

#endif  // TWINCV_CUDA_CONVERT_QUAD_PLAN_H_
