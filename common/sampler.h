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
  kLongSum,  // Box sums in 64 bits: those too large for float32 to hold, and those that divide.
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
  bool rows_first;       // For kFixed, with both shifts above 0.
  bool divides = false;  // For kLongSum: whether `scale` is a divisor.

  TWINCV_HD bool IsUnchanged() const {
    return columns.sampling == Sampling::kUnchanged && rows.sampling == Sampling::kUnchanged;
  }
};

TWINCV_HD constexpr int32_t FixedBias(int shift) { return 1 << (shift - 1); }

TWINCV_HD constexpr int32_t RoundFixedSum(int32_t sum, int shift) {
  return shift == 0 ? sum : Clamp((sum + FixedBias(shift)) >> shift, 0, 255);
}

TWINCV_HD int32_t RoundLongSum(int64_t sum, const Sampler& sampler) {
  const auto value = static_cast<float>(sum);
  return SaturateNumber<uint8_t>(sampler.divides ? value / sampler.scale : value * sampler.scale);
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

// Whose bytes an interpolation gives.
enum class Library : uint8_t { kOpenCv, kPillow12, kPillow13, kTorch };

struct InterpolationInfo {
  Library library;
  Sampling sampling;  // Before the cases that depend on the sizes.
};

TWINCV_HD constexpr InterpolationInfo Describe(Interpolation interpolation) {
  using enum Library;
  using enum Sampling;
  constexpr InterpolationInfo kInOrder[] = {
      {kOpenCv, kNearest},         {kOpenCv, kLinear},     {kOpenCv, kCubic},
      {kOpenCv, kCoverage},        {kOpenCv, kLanczos4},   {kOpenCv, kCatmullRom},
      {kPillow12, kPillowNearest}, {kPillow12, kBox},      {kPillow12, kTriangle},
      {kPillow12, kHamming},       {kPillow12, kBicubic},  {kPillow12, kLanczos3},
      {kTorch, kTriangle},         {kTorch, kBicubic},     {kPillow13, kPillowNearest},
      {kPillow13, kBox},           {kPillow13, kTriangle}, {kPillow13, kHamming},
      {kPillow13, kBicubic},       {kPillow13, kLanczos3}, {kTorch, kTorchNearest},
      {kTorch, kTorchExact}};
  static_assert(sizeof(kInOrder) / sizeof(kInOrder[0]) ==
                1 + static_cast<int>(Interpolation::kTorchNearestExact));
  return kInOrder[static_cast<int>(interpolation)];
}

TWINCV_HD constexpr Sampling SamplingOf(Interpolation interpolation) {
  return Describe(interpolation).sampling;
}

// Whether an antialiased filter's vertical pass comes first. Each pass rounds, so the order shows
// wherever both sides change.
TWINCV_HD constexpr bool FiltersRowsFirst(Library library, Size source, Size resized) {
  const int32_t rows_lost = source.height - resized.height;
  if (rows_lost <= 0 || source.width == resized.width) return false;
  if (library == Library::kPillow13) return rows_lost > 2 * (source.width - resized.width);
  return library == Library::kPillow12 && source.height > 100 * source.width;
}

// A `factor` above 0 is OpenCV's fx or fy.
TWINCV_HD Axis MakeAxis(Library library, double factor, int32_t source_begin, int32_t source,
                        int32_t origin, int32_t resized, int32_t begin, int32_t length) {
  // OpenCV divides twice, which can differ in the last bit.
  const double step = library != Library::kOpenCv
                          ? static_cast<double>(source) / resized
                          : 1 / (factor > 0 ? factor : static_cast<double>(resized) / source);
  return {step, source_begin, source, resized, origin, begin, begin + length, {}, 0, factor > 0};
}

TWINCV_HD bool IsWholeStep(double step) { return std::fabs(step - std::rint(step)) < DBL_EPSILON; }

// OpenCV's cases for INTER_AREA, and for the halving at which INTER_LINEAR turns into it.
TWINCV_HD Sampling OpenCvSampling(Sampling sampling, const Axis& x, const Axis& y, bool is_8_bit,
                                  int channels) {
  const bool halves = x.step == 2 && y.step == 2;
  if (is_8_bit && halves && (sampling == Sampling::kLinear || sampling == Sampling::kCoverage)) {
    // Its vector code rounds halves up, as two taps do, but takes no image of two channels.
    return channels == 2 ? Sampling::kBoxSum : Sampling::kLinear;
  }
  if (sampling != Sampling::kCoverage) return sampling;
  if (x.step < 1 || y.step < 1) return Sampling::kAreaGrowing;
  return is_8_bit && IsWholeStep(x.step) && IsWholeStep(y.step) ? Sampling::kBoxSum : sampling;
}

// PyTorch takes its fused form of "nearest-exact" where the output's sides add up to more.
inline constexpr int32_t kTorchSmallOutput = 128;

// `depth` is the type of the values that are sampled, and `channels` their number. Factors above 0
// take the place of the ratios of the sizes; 8-bit box means must not come here with them.
TWINCV_HD Sampler MakeSampler(Interpolation interpolation, const Placement& placement,
                              DataType depth, int channels, double x_factor = 0,
                              double y_factor = 0) {
  const auto& [source, resized, content] = placement;
  const auto [library, named] = Describe(interpolation);
  Sampler sampler = {MakeAxis(library, x_factor, source.x, source.width, resized.x, resized.width,
                              content.x, content.width),
                     MakeAxis(library, y_factor, source.y, source.height, resized.y, resized.height,
                              content.y, content.height),
                     1,
                     Arithmetic::kFloat,
                     0,
                     0,
                     false};
  Axis& x = sampler.columns;
  Axis& y = sampler.rows;
  const Sampling sampling =
      named == Sampling::kTorchExact && resized.width + resized.height > kTorchSmallOutput
          ? Sampling::kTorchExactFused
          : OpenCvSampling(named, x, y, depth == DataType::kU8, channels);
  // OpenCV copies an image that keeps its size, whatever the factors.
  const bool copies = source.size() == resized.size();
  x.sampling = copies || x.step == 1 ? Sampling::kUnchanged : sampling;
  y.sampling = copies || y.step == 1 ? Sampling::kUnchanged : sampling;
  if (copies) x.step = y.step = 1;
  if (depth != DataType::kU8) return sampler;

  if (sampling <= Sampling::kAreaGrowing || sampler.IsUnchanged()) {
    sampler.arithmetic = Arithmetic::kTwoTaps;
    x.weight_bits = y.weight_bits = kWeightBits;
  } else if (sampling == Sampling::kBoxSum) {
    const int64_t area = int64_t{source.width / resized.width} * (source.height / resized.height);
    sampler.scale = 1 / static_cast<float>(area);
    if (area * 255 > 1 << 24) sampler.arithmetic = Arithmetic::kLongSum;
  } else if (IsAntialiased(sampling)) {
    const bool is_torchs = library == Library::kTorch;
    const auto bits_of = [&](const Axis& axis) {
      return axis.sampling == Sampling::kUnchanged ? kWeightBits
             : is_torchs                           ? TorchBits(axis)
                                                   : kPillowBits;
    };
    sampler.arithmetic = Arithmetic::kFixed;
    sampler.column_shift = x.weight_bits = static_cast<uint8_t>(bits_of(x));
    sampler.row_shift = y.weight_bits = static_cast<uint8_t>(bits_of(y));
    sampler.rows_first = FiltersRowsFirst(library, source.size(), resized.size());
  } else if (sampling != Sampling::kCoverage) {
    sampler.arithmetic = Arithmetic::kFixed;
    x.weight_bits = y.weight_bits = kWeightBits;
    sampler.row_shift = 2 * kWeightBits;
  }
  return sampler;
}

// The means of boxes of bytes that the image's edge cuts short, at whole ratios. OpenCV divides
// those sums by their count, where it multiplies all others by a reciprocal.
TWINCV_HD Sampler MakeCutBoxSampler(const Placement& placement) {
  Sampler sampler = MakeSampler(Interpolation::kArea, placement, DataType::kU8, 1);
  if (sampler.IsUnchanged()) return sampler;
  sampler.arithmetic = Arithmetic::kLongSum;
  sampler.divides = true;
  int64_t count = 1;
  for (Axis* axis : {&sampler.columns, &sampler.rows}) {
    axis->sampling = Sampling::kBoxSum;
    axis->weight_bits = 0;
    count *= axis->source_length / axis->resized_length;
  }
  sampler.scale = static_cast<float>(count);
  return sampler;
}

}  // namespace twincv::internal

#endif  // TWINCV_COMMON_SAMPLER_H_
