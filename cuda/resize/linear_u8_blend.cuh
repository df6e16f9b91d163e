// BlendColumns and BlendRows of common/math/taps.h in float arithmetic, which is exact here and
// leaves the integer units, the scarcer ones, to the addresses and the shuffles.
//
// Floats from 2^23 to 2^24 are the integers, and hold them in their low bits. So a column sum that
// is accumulated onto the bits of 2^23 is already a float, and a fused multiply-add that rounds
// down into that range drops a product's fraction just as a shift does.
#ifndef TWINCV_CUDA_RESIZE_LINEAR_U8_BLEND_CUH_
#define TWINCV_CUDA_RESIZE_LINEAR_U8_BLEND_CUH_

#include <cstdint>

#include "common/math/taps.h"

namespace twincv::internal::cuda {

inline constexpr uint32_t kColumnSumBase = 0x4B000000;  // The bits of 2^23.

struct RowWeights {
  float upper;
  float lower;
  float start;  // The rounding, less what the two bases add, in the middle of the integer range.
};

__device__ inline RowWeights MakeRowWeights(const Taps& taps) {
  constexpr float kUnit = 1.0f / (1 << (kColumnShift + kRowShift));
  static_assert(kColumnShift + kRowShift <= 23, "A base times a weight must be whole.");
  const float upper = static_cast<float>(taps.weight[0]) * kUnit;
  const float lower = static_cast<float>(taps.weight[1]) * kUnit;
  return {upper, lower, 0x1.8p23f + kFinalBias - 0x1p23f * (upper + lower)};
}

// Takes each row's sum of products plus kColumnSumBase. The result is in the low byte.
__device__ inline uint32_t BlendSums(uint32_t upper, uint32_t lower, const RowWeights& weights) {
  constexpr uint32_t kKept = ~0u << kColumnShift;
  float sum = __fmaf_rd(__uint_as_float(upper & kKept), weights.upper, weights.start);
  sum = __fmaf_rd(__uint_as_float(lower & kKept), weights.lower, sum);
  return __float_as_uint(sum) >> kFinalShift;
}

}  // namespace twincv::internal::cuda

#endif  // TWINCV_CUDA_RESIZE_LINEAR_U8_BLEND_CUH_
