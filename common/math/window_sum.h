// The definition of a resize with windows, as two passes of weighted sums.
//
// The first pass sums a window of each source row, from left to right. The second sums a window of
// those results, from top to bottom. With Sampler::rows_first, the two directions change places.
// Sums are float for Arithmetic::kFloat, where each product and each addition rounds, and otherwise
// integers, which are exact.

#ifndef TWINCV_COMMON_MATH_WINDOW_SUM_H_
#define TWINCV_COMMON_MATH_WINDOW_SUM_H_

#include <cstdint>
#include <type_traits>

#include "common/host_device.h"
#include "common/math/read.h"
#include "common/math/sampler.h"
#include "common/math/saturate.h"

namespace twincv::internal {

// A float sum starts here, so that one tap of weight 1 changes nothing, not even a zero's sign.
inline constexpr float kEmptySum = -0.0f;

// `pixel_at` takes a source index, and `weights` has an entry for each index of `reach`.
template <typename Sum, typename PixelAt>
TWINCV_HD PixelOf<Sum> SumWindow(Reach reach, const Sum* weights, const PixelAt& pixel_at) {
  PixelOf<Sum> sums;
  for (Sum& sum : sums.channel) sum = static_cast<Sum>(kEmptySum);
  for (int32_t tap = 0; tap < reach.count(); ++tap) {
    const auto pixel = pixel_at(reach.first + tap);
    for (int c = 0; c < kMaxChannels; ++c)
      sums.channel[c] += static_cast<Sum>(pixel.channel[c]) * weights[tap];
  }
  return sums;
}

TWINCV_HD constexpr int32_t FixedBias(int shift) { return 1 << (shift - 1); }

// Rounds off `shift` bits, halves up, and saturates to a byte. A shift of 0 keeps the sum whole.
TWINCV_HD constexpr int32_t RoundFixedSum(int32_t sum, int shift) {
  return shift == 0 ? sum : Clamp((sum + FixedBias(shift)) >> shift, 0, 255);
}

TWINCV_HD int32_t RoundLongSum(int64_t sum, const Sampler& sampler) {
  const auto value = static_cast<float>(sum);
  return SaturateNumber<uint8_t>(sampler.divides ? value / sampler.scale : value * sampler.scale);
}

// What the second pass takes of a sum of the first.
template <typename Sum>
TWINCV_HD Sum FinishFirstPass(const Sampler& sampler, Sum sum) {
  if constexpr (std::is_integral_v<Sum>) {
    return RoundFixedSum(static_cast<int32_t>(sum),
                         sampler.rows_first ? sampler.row_shift : sampler.column_shift);
  } else {
    return sum;
  }
}

// The resized value, rounded to the reader's depth.
template <typename Sum>
TWINCV_HD float FinishSecondPass(const Sampler& sampler, DataType depth, Sum sum) {
  if constexpr (std::is_integral_v<Sum>) {
    if (sizeof(Sum) == sizeof(int64_t) && sampler.arithmetic == Arithmetic::kLongSum)
      return static_cast<float>(RoundLongSum(sum, sampler));
    return static_cast<float>(RoundFixedSum(
        static_cast<int32_t>(sum), sampler.rows_first ? sampler.column_shift : sampler.row_shift));
  } else {
    return RoundToDepth(depth, sum * sampler.scale);
  }
}

}  // namespace twincv::internal

#endif  // TWINCV_COMMON_MATH_WINDOW_SUM_H_
