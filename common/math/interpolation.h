// Each filter's coefficients, apart from where it is sampled and how its sums are rounded.
#ifndef TWINCV_COMMON_MATH_INTERPOLATION_H_
#define TWINCV_COMMON_MATH_INTERPOLATION_H_

#include <cmath>

#include "common/host_device.h"
#include "common/math/trigonometry.h"
#include "twincv/types.h"

namespace twincv::internal {

// Weights(t, out) gives kTaps weights for a position `t`, in [0, 1), past a pixel. The first weight
// belongs to the pixel kFirstTap from that one.
template <Interpolation>
struct Filter;

template <>
struct Filter<Interpolation::kNearest> {
  static constexpr int kTaps = 1;
  static constexpr int kFirstTap = 0;
  static TWINCV_HD void Weights(float /*t*/, float* out) { out[0] = 1; }
};

template <>
struct Filter<Interpolation::kLinear> {
  static constexpr int kTaps = 2;
  static constexpr int kFirstTap = 0;
  static TWINCV_HD void Weights(float t, float* out) {
    out[0] = 1 - t;
    out[1] = t;
  }
};

// Keys' cubic, in OpenCV's order of operations.
template <int kQuartersOfA>
struct CubicFilter {
  static constexpr int kTaps = 4;
  static constexpr int kFirstTap = -1;
  static TWINCV_HD void Weights(float t, float* out) {
    constexpr float kA = kQuartersOfA / 4.0f;
    const float u = t + 1;
    const float v = 1 - t;
    out[0] = ((kA * u - 5 * kA) * u + 8 * kA) * u - 4 * kA;
    out[1] = ((kA + 2) * t - (kA + 3)) * t * t + 1;
    out[2] = ((kA + 2) * v - (kA + 3)) * v * v + 1;
    out[3] = 1 - out[0] - out[1] - out[2];
  }
};

template <>
struct Filter<Interpolation::kCubic> : CubicFilter<-3> {};

template <>
struct Filter<Interpolation::kCatmullRom> : CubicFilter<-2> {};

// As in OpenCV, the product of the two sines is, but for a factor that all taps share, one sine
// that turns by 5/8 of a circle from tap to tap.
template <>
struct Filter<Interpolation::kLanczos4> {
  static constexpr int kTaps = 8;
  static constexpr int kFirstTap = -3;
  static TWINCV_HD void Weights(float t, float* out) {
    constexpr double kRoot = 0.70710678118654752440;
    constexpr double kCosines[kTaps] = {1, -kRoot, 0, kRoot, -1, kRoot, 0, -kRoot};
    const double angle = -static_cast<double>(t + 3) * kPi * 0.25;
    const double sine = Sin(angle);
    const double cosine = Cos(angle);
    float total = 0;
    for (int i = 0; i < kTaps; ++i) {
      const float distance = t + 3 - static_cast<float>(i);
      const double y = -static_cast<double>(distance) * kPi * 0.25;
      const double turned = kCosines[i] * sine + kCosines[(i + 6) % kTaps] * cosine;
      out[i] = std::fabs(distance) >= 1e-6f ? static_cast<float>(turned / (y * y)) : 1e30f;
      total += out[i];
    }
    for (int i = 0; i < kTaps; ++i) out[i] *= 1 / total;
  }
};

// The same filter for warps, which need new weights at every pixel and have no library's bytes to
// match. Each is multiplied by t (1 - t) / sin(pi t), which leaves no pole, and angles of at most
// pi / 4.
struct FloatLanczos4 {
  static constexpr int kTaps = 8;
  static constexpr int kFirstTap = -3;
  static TWINCV_HD void Weights(float t, float* out) {
    constexpr auto kEighthTurn = static_cast<float>(kPi / 4);
    const float near[2] = {t, 1 - t};
    float sinc[2];
    float cosine[2];
    TWINCV_UNROLL
    for (int side = 0; side < 2; ++side) {
      const float square = near[side] * near[side] * (kEighthTurn * kEighthTurn);
      sinc[side] = 1 + SeriesTail<2, 4>(square);
      cosine[side] = (1 + SeriesTail<1, 4>(square)) * (1 / kEighthTurn);
    }
    float total = 0;
    TWINCV_UNROLL
    for (int i = 0; i < kTaps; ++i) {
      const int side = i / 4;
      const int k = side == 0 ? 3 - i : i - 4;  // Whole pixels beyond the nearest on that side.
      const float distance = near[side] + static_cast<float>(k);
      const float sine = k == 1   ? -cosine[1 - side]
                         : k == 2 ? cosine[side]
                                  : -sinc[1 - side] * near[1 - side];
      out[i] =
          k == 0 ? sinc[side] * near[1 - side] : sine * (near[0] * near[1]) / (distance * distance);
      total += out[i];
    }
    TWINCV_UNROLL
    for (int i = 0; i < kTaps; ++i) out[i] *= 1 / total;
  }
};

inline constexpr int kMaxFilterTaps = 8;

// Pillow's filters, which are functions of a distance and widen as an image shrinks.

TWINCV_HD double BoxFilter(double x) { return x > -0.5 && x <= 0.5 ? 1 : 0; }

TWINCV_HD double TriangleFilter(double x) { return Max(1 - std::fabs(x), 0.0); }

TWINCV_HD double Sinc(double x) { return x == 0 ? 1 : Sin(x * kPi) / (x * kPi); }

// Pillow's two constants are floats.
TWINCV_HD double HammingFilter(double x) {
  x = std::fabs(x);
  if (x == 0 || x >= 1) return x == 0 ? 1 : 0;
  return Sinc(x) * (0.54f + 0.46f * Cos(x * kPi));
}

TWINCV_HD double BicubicFilter(double x) {
  constexpr double kA = -0.5;
  x = std::fabs(x);
  if (x < 1) return ((kA + 2) * x - (kA + 3)) * x * x + 1;
  return x < 2 ? (((x - 5) * x + 8) * x - 4) * kA : 0;
}

// PyTorch's cubic of a distance up to 1, and of one from 1 to 2. Its x86-64 wheels fuse every
// multiply-add, but for the last in the float32 resize without antialiasing.
template <bool kFusesLast, typename Real>
TWINCV_HD Real TorchCubicNear(Real x, Real a) {
  const Real rest = std::fma(a + 2, x, -(a + 3)) * x;
  return kFusesLast ? std::fma(rest, x, Real{1}) : rest * x + 1;
}

template <bool kFusesLast, typename Real>
TWINCV_HD Real TorchCubicFar(Real x, Real a) {
  const Real rest = std::fma(std::fma(a, x, -5 * a), x, 8 * a);
  return kFusesLast ? std::fma(rest, x, -4 * a) : rest * x - 4 * a;
}

template <typename Real>
TWINCV_HD Real TorchFilter(bool is_cubic, Real x, Real a) {
  x = std::fabs(x);
  if (x < 1) return is_cubic ? TorchCubicNear<true>(x, a) : 1 - x;
  return is_cubic && x < 2 ? TorchCubicFar<true>(x, a) : 0;
}

inline constexpr float kTorchPlainA = -0.75f;
inline constexpr float kTorchAntialiasedA = -0.5f;

TWINCV_HD double Lanczos3Filter(double x) { return x >= -3 && x < 3 ? Sinc(x) * Sinc(x / 3) : 0; }

}  // namespace twincv::internal

#endif  // TWINCV_COMMON_MATH_INTERPOLATION_H_
