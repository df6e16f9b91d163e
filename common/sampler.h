// Decides, for one image, how an interpolation samples each axis and rounds its sums.

#ifndef TWINCV_COMMON_SAMPLER_H_
#define TWINCV_COMMON_SAMPLER_H_

#include <cfloat>
#include <cmath>
#include <cstdint>

#include "common/axis.h"
#include "common/host_device.h"
#include "common/saturate.h"
#include "common/window.h"
#include "twincv/geometry.h"
#include "twincv/types.h"

namespace twincv::internal {

// With windows, columns are summed first, from left to right, and then rows from the top.
enum class Arithmetic : uint8_t {
  kTwoTaps,  // common/taps.h
  kFixed,    // Windows with fixed-point weights.
  kFloat,    // Windows with float32 weights. Each product and each sum rounds.
  kLongSum,  // Box sums too large for float32 to hold, in 64 bits.
  kSkipped,  // A slot that a kernel finds it must leave alone.
};

// A float sum starts here, so that one tap of weight 1 changes nothing, not even a zero's sign.
inline constexpr float kEmptySum = -0.0f;

struct Sampler {
  Axis columns;
  Axis rows;
  float scale;  // Of the final sum, for kFloat and kLongSum.
  Arithmetic arithmetic;
  // For kFixed: the bits that each pass rounds off before it saturates. 0 keeps the sum whole.
  uint8_t column_shift;
  uint8_t row_shift;
  bool rows_first;  // For kFixed, with both shifts above 0.

  TWINCV_HD bool IsUnchanged() const {
    return columns.sampling == Sampling::kUnchanged && rows.sampling == Sampling::kUnchanged;
  }
};

TWINCV_HD constexpr int32_t FixedBias(int shift) { return 1 << (shift - 1); }

TWINCV_HD constexpr int32_t RoundFixedSum(int32_t sum, int shift) {
  return shift == 0 ? sum : Clamp((sum + FixedBias(shift)) >> shift, 0, 255);
}

TWINCV_HD int32_t RoundLongSum(int64_t sum, float scale) {
  return SaturateNumber<uint8_t>(static_cast<float>(sum) * scale);
}

inline constexpr int kPillowBits = 22;

// PyTorch takes as many bits as leave its largest weight inside an int16.
TWINCV_HD int TorchBitsFor(double largest) {
  int bits = 0;
  while (bits < kPillowBits && static_cast<int32_t>(0.5 + largest * (2 << bits)) < 1 << 15) ++bits;
  return bits;
}

// Windows are tried from both edges inward. Those that no edge cuts have a bound on their weights,
// which mostly settles the answer after a few.
TWINCV_HD_COLD int TorchBits(const Axis& axis) {
  constexpr int32_t kCutWindows = 6;
  const int fewest_inside = TorchBitsFor(1.2 / Max(axis.step, 1.0));
  int bits = kPillowBits;
  double largest = 0;
  for (int32_t i = 0; i < axis.resized_length && (i < kCutWindows || bits > fewest_inside); ++i) {
    const Window window(axis, axis.origin + (i % 2 == 0 ? i / 2 : axis.resized_length - 1 - i / 2));
    for (int32_t tap = 0; tap < window.reach().count(); ++tap) {
      if (const double weight = window.ExactWeight(tap); weight > largest) {
        largest = weight;
        bits = TorchBitsFor(largest);
      }
    }
  }
  return bits;
}

TWINCV_HD constexpr bool IsPillows(Interpolation interpolation) {
  return interpolation >= Interpolation::kPillowNearest &&
         interpolation <= Interpolation::kPillowLanczos;
}

TWINCV_HD constexpr bool IsTorchs(Interpolation interpolation) {
  return interpolation == Interpolation::kTorchBilinear ||
         interpolation == Interpolation::kTorchBicubic;
}

// What an interpolation means, before the cases that depend on the sizes.
TWINCV_HD constexpr Sampling SamplingOf(Interpolation interpolation) {
  using enum Sampling;
  constexpr Sampling kInOrder[] = {kNearest,    kLinear,        kCubic,    kCoverage, kLanczos4,
                                   kCatmullRom, kPillowNearest, kBox,      kTriangle, kHamming,
                                   kBicubic,    kLanczos3,      kTriangle, kBicubic};
  return kInOrder[static_cast<int>(interpolation)];
}

TWINCV_HD Axis MakeAxis(Interpolation interpolation, int32_t source_begin, int32_t source,
                        int32_t origin, int32_t resized, int32_t begin, int32_t length) {
  // OpenCV divides twice, which can differ in the last bit.
  const double step = IsPillows(interpolation) || IsTorchs(interpolation)
                          ? static_cast<double>(source) / resized
                          : 1.0 / (static_cast<double>(resized) / source);
  return {step, source_begin, source, resized, origin, begin, begin + length, {}, 0};
}

// OpenCV's cases for INTER_AREA, and for the halving at which INTER_LINEAR turns into it.
TWINCV_HD Sampling OpenCvSampling(Sampling sampling, const Axis& x, const Axis& y, bool is_8_bit,
                                  int channels) {
  const bool halves =
      x.source_length == 2 * x.resized_length && y.source_length == 2 * y.resized_length;
  if (is_8_bit && halves && (sampling == Sampling::kLinear || sampling == Sampling::kCoverage)) {
    // Its vector code rounds halves up, as two taps do, but takes no image of two channels.
    return channels == 2 ? Sampling::kBoxSum : Sampling::kLinear;
  }
  if (sampling != Sampling::kCoverage) return sampling;
  if (x.step < 1 || y.step < 1) return Sampling::kAreaGrowing;
  const auto is_whole = [](double step) { return std::fabs(step - std::rint(step)) < DBL_EPSILON; };
  return is_8_bit && is_whole(x.step) && is_whole(y.step) ? Sampling::kBoxSum : sampling;
}

// `depth` is the type of the values that are sampled, and `channels` their number.
TWINCV_HD Sampler MakeSampler(Interpolation interpolation, const Placement& placement,
                              DataType depth, int channels) {
  const auto& [source, resized, content] = placement;
  Sampler sampler = {MakeAxis(interpolation, source.x, source.width, resized.x, resized.width,
                              content.x, content.width),
                     MakeAxis(interpolation, source.y, source.height, resized.y, resized.height,
                              content.y, content.height),
                     1,
                     Arithmetic::kFloat,
                     0,
                     0,
                     false};
  Axis& x = sampler.columns;
  Axis& y = sampler.rows;
  const Sampling sampling =
      OpenCvSampling(SamplingOf(interpolation), x, y, depth == DataType::kU8, channels);
  x.sampling = source.width == resized.width ? Sampling::kUnchanged : sampling;
  y.sampling = source.height == resized.height ? Sampling::kUnchanged : sampling;
  if (depth != DataType::kU8) return sampler;

  if (sampling <= Sampling::kAreaGrowing || sampler.IsUnchanged()) {
    sampler.arithmetic = Arithmetic::kTwoTaps;
    x.weight_bits = y.weight_bits = kWeightBits;
  } else if (sampling == Sampling::kBoxSum) {
    const int64_t area = int64_t{source.width / resized.width} * (source.height / resized.height);
    sampler.scale = 1 / static_cast<float>(area);
    if (area * 255 > 1 << 24) sampler.arithmetic = Arithmetic::kLongSum;
  } else if (IsAntialiased(sampling)) {
    const auto bits_of = [&](const Axis& axis) {
      return axis.sampling == Sampling::kUnchanged ? kWeightBits
             : IsTorchs(interpolation)             ? TorchBits(axis)
                                                   : kPillowBits;
    };
    sampler.arithmetic = Arithmetic::kFixed;
    sampler.column_shift = x.weight_bits = static_cast<uint8_t>(bits_of(x));
    sampler.row_shift = y.weight_bits = static_cast<uint8_t>(bits_of(y));
    sampler.rows_first = IsPillows(interpolation) && source.height > 100 * source.width &&
                         resized.height < source.height;
  } else if (sampling != Sampling::kCoverage) {
    sampler.arithmetic = Arithmetic::kFixed;
    x.weight_bits = y.weight_bits = kWeightBits;
    sampler.row_shift = 2 * kWeightBits;
  }
  return sampler;
}

}  // namespace twincv::internal

#endif  // TWINCV_COMMON_SAMPLER_H_
