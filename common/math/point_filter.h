// The sample stage of warps: the value of an image, or of a map, at any position. All is float32,
// and rows are blended across before they are blended down.

#ifndef TWINCV_COMMON_MATH_POINT_FILTER_H_
#define TWINCV_COMMON_MATH_POINT_FILTER_H_

#include <cmath>
#include <cstdint>

#include "common/host_device.h"
#include "common/math/axis.h"
#include "common/math/border.h"
#include "common/math/interpolation.h"
#include "common/math/read.h"
#include "twincv/geometry.h"

namespace twincv::internal {

// Positions are clamped to this either side of 0, and NaN counts as the negative end.
inline constexpr float kFarthest = 1 << 22;

TWINCV_HD constexpr int TapsOf(Interpolation interpolation) {
  using enum Interpolation;
  return interpolation == kNearest    ? 1
         : interpolation == kLinear   ? 2
         : interpolation == kLanczos4 ? 8
                                      : 4;
}

// From the pixel of a position to its first tap.
TWINCV_HD constexpr int FirstTapOf(int taps) { return -((taps - 1) / 2); }

// Calls `function` with an integral constant.
#ifdef __CUDACC__
#pragma nv_exec_check_disable
#endif
template <typename Function>
TWINCV_HD auto VisitTaps(int taps, const Function& function) {
  if (taps == 1) return function(std::integral_constant<int, 1>());
  if (taps == 2) return function(std::integral_constant<int, 2>());
  if (taps == 4) return function(std::integral_constant<int, 4>());
  return function(std::integral_constant<int, 8>());
}

// With one tap the pixel is the nearest, and ties go to the even one as in cv2.remap.
template <int kTaps>
TWINCV_HD Position Split(float position) {
  position = position > -kFarthest ? Min(position, kFarthest) : -kFarthest;
  const float pixel = kTaps == 1 ? std::rint(position) : std::floor(position);
  return {static_cast<int32_t>(pixel), kTaps == 1 ? 0 : position - pixel};
}

// As in cv2.remap.
TWINCV_HD float Lerp(float start, float rise, float t) { return std::fma(t, rise, start); }

// A filter along one axis, at a fraction `t` past a pixel.
template <int kTaps>
struct PointFilter {
  PointFilter() = default;
  TWINCV_HD PointFilter(Interpolation interpolation, float fraction) : t(fraction) {
    if constexpr (kTaps == 8) FloatLanczos4::Weights(t, weights);
    if constexpr (kTaps == 4) {
      if (interpolation == Interpolation::kCubic) {
        Filter<Interpolation::kCubic>::Weights(t, weights);
      } else {
        Filter<Interpolation::kCatmullRom>::Weights(t, weights);
      }
    }
  }

  TWINCV_HD float BlendFinite(const float* values) const {
    if constexpr (kTaps == 1) {
      return values[0];
    } else if constexpr (kTaps == 2) {
      return Lerp(values[0], values[1] - values[0], t);
    } else {
      float sum = weights[0] * values[0];
      TWINCV_UNROLL
      for (int i = 1; i < kTaps; ++i) sum = std::fma(weights[i], values[i], sum);
      return sum;
    }
  }

  // A whole position takes its pixel alone, even beside an infinity or a NaN.
  TWINCV_HD float Blend(const float* values) const {
    const float blended = BlendFinite(values);
    return t == 0 ? values[-FirstTapOf(kTaps)] : blended;
  }

  float t;
  float weights[kTaps];  // Only for more than two taps.
};

// Whether the border gives a value of its own, the background, in place of a source pixel.
TWINCV_HD constexpr bool HasBackground(Border border) {
  return border == Border::kConstant || border == Border::kTransparent;
}

// Whether any of the taps from `first` on is inside.
TWINCV_HD constexpr bool Touches(int32_t first, int taps, int32_t length) {
  return first > -taps && first < length;
}

// The definition, before it is rounded to the image's depth. `read` takes a column and a row.
template <int kTaps, int kChannels = kMaxChannels, typename Read>
TWINCV_HD PixelOf<float> SamplePoint(Interpolation interpolation, Border border, Size size,
                                     Point point, const PixelOf<float>& background,
                                     const Read& read) {
  const Position x = Split<kTaps>(point.x);
  const Position y = Split<kTaps>(point.y);
  const int32_t left = x.pixel + FirstTapOf(kTaps);
  const int32_t top = y.pixel + FirstTapOf(kTaps);
  if (HasBackground(border) &&
      !(Touches(left, kTaps, size.width) && Touches(top, kTaps, size.height)))
    return background;

  const PointFilter<kTaps> across(interpolation, x.t);
  int32_t columns[kTaps];
  for (int i = 0; i < kTaps; ++i) columns[i] = BorderIndex(border, left + i, size.width);
  float rows[kChannels][kTaps];
#ifdef __CUDA_ARCH__
#pragma unroll(kTaps <= 2 ? kTaps : 1)
#endif
  for (int r = 0; r < kTaps; ++r) {
    const int32_t row = BorderIndex(border, top + r, size.height);
    float values[kChannels][kTaps];
    for (int i = 0; i < kTaps; ++i) {
      const PixelOf<float> pixel =
          row == kOutside || columns[i] == kOutside ? background : read(columns[i], row);
      for (int c = 0; c < kChannels; ++c) values[c][i] = pixel.channel[c];
    }
    for (int c = 0; c < kChannels; ++c) rows[c][r] = across.Blend(values[c]);
  }
  const PointFilter<kTaps> down(interpolation, y.t);
  PixelOf<float> pixel = {};
  for (int c = 0; c < kChannels; ++c) pixel.channel[c] = down.Blend(rows[c]);
  return pixel;
}

}  // namespace twincv::internal

#endif  // TWINCV_COMMON_MATH_POINT_FILTER_H_
