// One axis of a resize: which outputs are sampled, and at what positions in the source.

#ifndef TWINCV_COMMON_MATH_AXIS_H_
#define TWINCV_COMMON_MATH_AXIS_H_

#include <bit>
#include <cmath>
#include <cstdint>

#include "common/host_device.h"

namespace twincv::internal {

// Which source pixels make a resized one, and with what weights.
enum class Sampling : uint8_t {
  kUnchanged,
  // These take one pixel, and differ in how they round its position.
  kNearest,
  kPillowNearest,
  kCentreNearest,  // Pillow's for 16 bits.
  kTorchNearest,
  kTorchExact,
  kTorchExactFused,
  // OpenCV's filters have a fixed number of taps.
  kLinear,
  kAreaGrowing,  // Two taps.
  kOpenCvCubic,  // A = -0.75.
  kCatmullRom,   // A = -0.5.
  kLanczos4,
  kCoverage,  // The share of each source pixel in the resized one.
  kBoxSum,    // The same for a whole ratio, with weights of 1.
  // PyTorch's two and four taps without antialiasing.
  kTorchLinear,
  kTorchCubic,
  // Antialiased filters widen as the image shrinks.
  kBox,
  kTriangle,
  kHamming,
  kPillowCubic,  // A = -0.5.
  kLanczos3,
};

// A set of samplings is a mask, so that a test of one is a single instruction.
template <Sampling... kSet>
TWINCV_HD constexpr bool IsOneOf(Sampling sampling) {
  return (((1u << static_cast<int>(kSet)) | ...) >> static_cast<int>(sampling) & 1) != 0;
}

TWINCV_HD constexpr bool IsTorchNearest(Sampling sampling) {
  using enum Sampling;
  return IsOneOf<kTorchNearest, kTorchExact, kTorchExactFused>(sampling);
}

TWINCV_HD constexpr bool HasTorchTaps(Sampling sampling) {
  return IsOneOf<Sampling::kTorchLinear, Sampling::kTorchCubic>(sampling);
}

TWINCV_HD constexpr bool TakesOnePixel(Sampling sampling) {
  using enum Sampling;
  return IsOneOf<kUnchanged, kNearest, kPillowNearest, kCentreNearest, kTorchNearest, kTorchExact,
                 kTorchExactFused>(sampling);
}

TWINCV_HD constexpr bool TakesUpToTwoPixels(Sampling sampling) {
  return TakesOnePixel(sampling) || IsOneOf<Sampling::kLinear, Sampling::kAreaGrowing>(sampling);
}

TWINCV_HD constexpr bool IsAntialiased(Sampling sampling) {
  using enum Sampling;
  return IsOneOf<kBox, kTriangle, kHamming, kPillowCubic, kLanczos3>(sampling);
}

struct Axis {
  double step;            // Source pixels per resized pixel.
  int32_t source_begin;   // The source pixels that may be sampled,
  int32_t source_length;  // and how many there are.
  int32_t resized_length;
  int32_t origin;  // The output index of the first resized pixel; negative under a crop.
  int32_t begin;   // Output indices in [begin, end) are sampled; the others are padding.
  int32_t end;
  Sampling sampling;
  uint8_t weight_bits;  // Of fixed-point weights. 0 for float ones, and for box sums.
  bool scaled = false;  // Whether `step` comes from a scale factor rather than from the lengths.

  TWINCV_HD bool Samples(int32_t output) const { return output >= begin && output < end; }
  // For kUnchanged: the source index of an output index.
  TWINCV_HD int32_t SourceOf(int32_t output) const { return source_begin + output - origin; }

  // With only the outputs in [from, to) sampled. If none is, it is empty and at one of those ends.
  TWINCV_HD Axis Within(int32_t from, int32_t to) const {
    Axis part = *this;
    part.begin = Clamp(begin, from, to);
    part.end = Clamp(end, part.begin, to);
    return part;
  }

  friend bool operator==(const Axis&, const Axis&) = default;
};

// OpenCV's filters have weights of this many bits.
inline constexpr int kWeightBits = 11;
inline constexpr int32_t kWeightOne = 1 << kWeightBits;

// Each weight rounds alone, so a set need not sum to kWeightOne.
TWINCV_HD int32_t FixedWeight(float weight) {
  return static_cast<int32_t>(std::rint(weight * kWeightOne));
}

// start + step + ... + step, with `count` additions that each round. Between two powers of two they
// all add the same amount but for the first, so most can be skipped.
TWINCV_HD_COLD double RunningSum(double start, double step, int32_t count) {
  constexpr uint64_t kExponent = uint64_t{0x7FF} << 52;
  double sum = start;
  for (; count >= 3; count -= 3) {
    const double first = sum + step;
    const double second = first + step;
    sum = second + step;
    const double limit = 2 * std::bit_cast<double>(std::bit_cast<uint64_t>(first) & kExponent);
    const double added = sum - second;
    const auto skipped = static_cast<int32_t>(Clamp((limit - sum) / added - 1, 0.0, count - 3.0));
    sum += skipped * added;
    count -= skipped;
  }
  for (; count > 0; --count) sum += step;
  return sum;
}

// A fraction `t` past a pixel, which counts from source_begin and may lie beyond either edge.
struct Position {
  int32_t pixel;
  float t;
};

// PyTorch works in float32. For large outputs its x86-64 wheels find the pixel's corner with a
// fused multiply-add and add the half back, which decides a few ties the other way.
TWINCV_HD int32_t TorchNearestPixel(const Axis& axis, int32_t resized) {
  const auto step = static_cast<float>(axis.step);
  const float index =
      static_cast<float>(resized) + (axis.sampling == Sampling::kTorchNearest ? 0 : 0.5f);
  return static_cast<int32_t>(axis.sampling == Sampling::kTorchExactFused
                                  ? std::fma(step, index, -0.5f) + 0.5f
                                  : step * index);
}

// For the nearest samplings, and OpenCV's filters with a fixed number of taps.
TWINCV_HD Position PositionOf(const Axis& axis, int32_t output) {
  const int32_t resized = output - axis.origin;
  if (IsOneOf<Sampling::kUnchanged, Sampling::kNearest>(axis.sampling))
    return {static_cast<int32_t>(resized * axis.step), 0};
  const double centre = (resized + 0.5) * axis.step;
  if (TakesOnePixel(axis.sampling)) {
    if (IsTorchNearest(axis.sampling)) return {TorchNearestPixel(axis, resized), 0};
    // Pillow adds up its steps. They drift by less than 2^-12, which decides only near-ties.
    const bool near_tie = axis.sampling == Sampling::kPillowNearest &&
                          std::fabs(centre - std::rint(centre)) < 0x1p-10;
    return {
        static_cast<int32_t>(near_tie ? RunningSum(axis.step * 0.5, axis.step, resized) : centre),
        0};
  }
  if (axis.sampling == Sampling::kAreaGrowing) {
    const auto pixel = static_cast<int32_t>(resized * axis.step);
    const double growth =
        axis.scaled ? 1 / axis.step : static_cast<double>(axis.resized_length) / axis.source_length;
    const auto t = static_cast<float>((resized + 1) - (pixel + 1) * growth);
    return {pixel, t <= 0 ? 0 : t - std::floor(t)};
  }
  if (axis.weight_bits == 0) {
    const double floor = std::floor(centre - 0.5);
    return {static_cast<int32_t>(floor), static_cast<float>(centre - 0.5 - floor)};
  }
  // OpenCV rounds the position before it takes the fraction.
  const auto position = static_cast<float>(centre - 0.5);
  const float floor = std::floor(position);
  return {static_cast<int32_t>(floor), position - floor};
}

}  // namespace twincv::internal

#endif  // TWINCV_COMMON_MATH_AXIS_H_
