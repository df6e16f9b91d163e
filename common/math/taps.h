// The sample stage of an 8-bit resize with up to two taps: which source pixels make an output
// pixel, and how. Every rounding here is cv2.resize's.
#ifndef TWINCV_COMMON_MATH_TAPS_H_
#define TWINCV_COMMON_MATH_TAPS_H_

#include <cmath>
#include <cstdint>

#include "common/host_device.h"
#include "common/math/axis.h"
#include "common/math/border.h"
#include "common/math/interpolation.h"
#include "twincv/types.h"

namespace twincv::internal {

// Two source indices, equal or adjacent, and their weights. A tap without weight repeats the
// other's index, so reading it fetches nothing more.
struct Taps {
  int32_t index[2];
  int32_t weight[2];

  // Whether the result is the first tap unchanged.
  TWINCV_HD bool IsWhole() const { return weight[0] == kWeightOne && weight[1] == 0; }
};

enum class Direction : uint8_t { kColumns, kRows };

template <Interpolation kInterpolation>
TWINCV_HD Taps FilterTaps(const Axis& axis, int32_t pixel, float t) {
  using Coefficients = Filter<kInterpolation>;
  static_assert(Coefficients::kTaps <= 2);
  float weights[2] = {};
  Coefficients::Weights(t, weights);
  Taps taps{};
  for (int i = 0; i < 2; ++i) {
    const int32_t index = pixel + Coefficients::kFirstTap + i;
    taps.index[i] = axis.source_begin + BorderIndex(Border::kReplicate, index, axis.source_length);
    taps.weight[i] = FixedWeight(weights[i]);
  }
  if (taps.weight[0] == 0) return {{taps.index[1], taps.index[1]}, {taps.weight[1], 0}};
  if (taps.weight[1] == 0) taps.index[1] = taps.index[0];
  return taps;
}

// For an output index in [axis.begin, axis.end).
TWINCV_HD Taps TapsAt(const Axis& axis, Direction direction, int32_t output) {
  const auto [pixel, t] = PositionOf(axis, output);
  if (TakesOnePixel(axis.sampling)) return FilterTaps<Interpolation::kNearest>(axis, pixel, t);
  // Past the edge, columns snap to it. Rows keep two weights, whose products round separately.
  const bool snaps =
      direction == Direction::kColumns && (pixel < 0 || pixel >= axis.source_length - 1);
  return FilterTaps<Interpolation::kLinear>(axis, pixel, snaps ? 0 : t);
}

// Columns are blended first, and lose enough bits to fit 15. Rows then keep the high half of each
// product, which leaves two fractional bits to round off.
inline constexpr int kColumnShift = 4;
inline constexpr int kRowShift = 16;
inline constexpr int kFinalShift = 2 * kWeightBits - kColumnShift - kRowShift;
inline constexpr int32_t kFinalBias = 1 << (kFinalShift - 1);

TWINCV_HD constexpr int32_t BlendColumns(int32_t left, int32_t right, const Taps& taps) {
  return (left * taps.weight[0] + right * taps.weight[1]) >> kColumnShift;
}

// At most 255 as long as each pair of weights sums to kWeightOne + 1 or less.
TWINCV_HD constexpr int32_t BlendRows(int32_t upper, int32_t lower, const Taps& taps) {
  return (((upper * taps.weight[0]) >> kRowShift) + ((lower * taps.weight[1]) >> kRowShift) +
          kFinalBias) >>
         kFinalShift;
}

static_assert(
    [] {
      constexpr Taps kWhole = {{0, 0}, {kWeightOne, 0}};
      for (int32_t value = 0; value < 256; ++value) {
        if (BlendRows(BlendColumns(value, 0, kWhole), 0, kWhole) != value) return false;
      }
      return true;
    }(),
    "The tuned kernels copy a pixel whose taps are whole.");

}  // namespace twincv::internal

#endif  // TWINCV_COMMON_MATH_TAPS_H_
