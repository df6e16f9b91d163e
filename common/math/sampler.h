// Decides, for one image, how an interpolation samples each axis and rounds its sums.

#ifndef TWINCV_COMMON_MATH_SAMPLER_H_
#define TWINCV_COMMON_MATH_SAMPLER_H_

#include <cfloat>
#include <cmath>
#include <cstdint>

#include "common/host_device.h"
#include "common/math/axis.h"
#include "common/math/window.h"
#include "twincv/geometry.h"
#include "twincv/types.h"

namespace twincv::internal {

// How weighted sums are formed and rounded. common/math/window_sum.h defines those that name no
// other file.
enum class Arithmetic : uint8_t {
  kTwoTaps,     // common/math/taps.h
  kFixed,       // Windows with fixed-point weights.
  kFloat,       // Windows with float32 weights. Each product and each sum rounds.
  kLongSum,     // Box sums in 64 bits: those too large for float32 to hold, and those that divide.
  kTorchFloat,  // common/math/torch_float.h
  kSkipped,     // A slot that a kernel finds it must leave alone.
};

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
  bool by_corners =
      false;  // For kTorchFloat: whether four pixels are summed at once, not by passes.

  // Whether it is one of Pillow's or PyTorch's filters on 8-bit values, which round to bytes after
  // each pass.
  TWINCV_HD bool RoundsEachPass() const {
    return arithmetic == Arithmetic::kFixed && column_shift > 0;
  }

  TWINCV_HD bool IsUnchanged() const {
    return columns.sampling == Sampling::kUnchanged && rows.sampling == Sampling::kUnchanged;
  }
};

inline constexpr int kPillowBits = 22;

// PyTorch takes as many bits as leave its largest weight inside an int16.
TWINCV_HD int TorchBitsFor(double largest) {
  int bits = 0;
  while (bits < kPillowBits && static_cast<int32_t>(0.5 + largest * (2 << bits)) < 1 << 15) ++bits;
  return bits;
}

// The precision for a whole axis. Windows that an edge cuts short have the largest weights, so the
// search goes inward from both edges, and stops once no uncut window could lower the answer.
TWINCV_HD_COLD int TorchBits(const Axis& axis) {
  constexpr int32_t kCutWindows = 6;
  constexpr double kLargestUncut = 1.02;  // Times the step. Bicubic comes closest, with 1.009.
  const int fewest_inside = TorchBitsFor(kLargestUncut / Max(axis.step, 1.0));
  int bits = kPillowBits;
  double largest = 0;
  if (HasTorchTaps(axis.sampling)) {
    for (int32_t i = 0; i < axis.resized_length && largest < 1; ++i)
      largest = Max(largest, TorchTaps(axis, i).largest);
    return TorchBitsFor(largest);
  }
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
enum class Library : uint8_t { kOpenCv, kPillow12, kPillow13, kTorch, kTorchInFloats };

struct InterpolationInfo {
  Library library;
  Sampling sampling;  // Before the cases that depend on the sizes.
};

TWINCV_HD constexpr InterpolationInfo Describe(Interpolation interpolation) {
  using enum Library;
  using enum Sampling;
  using I = Interpolation;
  static_assert(AreInOrder(
      I::kNearest, I::kLinear, I::kCubic, I::kArea, I::kLanczos4, I::kCatmullRom, I::kPillowNearest,
      I::kPillowBox, I::kPillowBilinear, I::kPillowHamming, I::kPillowBicubic, I::kPillowLanczos,
      I::kTorchBilinear, I::kTorchBicubic, I::kPillow13Nearest, I::kPillow13Box,
      I::kPillow13Bilinear, I::kPillow13Hamming, I::kPillow13Bicubic, I::kPillow13Lanczos,
      I::kTorchNearest, I::kTorchNearestExact, I::kTorchLanczos, I::kTorchBilinearNoAntialias,
      I::kTorchBicubicNoAntialias, I::kTorchFloatBilinear, I::kTorchFloatBicubic,
      I::kTorchFloatBilinearNoAntialias, I::kTorchFloatBicubicNoAntialias));
  constexpr InterpolationInfo kInOrder[] = {{kOpenCv, kNearest},
                                            {kOpenCv, kLinear},
                                            {kOpenCv, kOpenCvCubic},
                                            {kOpenCv, kCoverage},
                                            {kOpenCv, kLanczos4},
                                            {kOpenCv, kCatmullRom},
                                            {kPillow12, kPillowNearest},
                                            {kPillow12, kBox},
                                            {kPillow12, kTriangle},
                                            {kPillow12, kHamming},
                                            {kPillow12, kPillowCubic},
                                            {kPillow12, kLanczos3},
                                            {kTorch, kTriangle},
                                            {kTorch, kPillowCubic},
                                            {kPillow13, kPillowNearest},
                                            {kPillow13, kBox},
                                            {kPillow13, kTriangle},
                                            {kPillow13, kHamming},
                                            {kPillow13, kPillowCubic},
                                            {kPillow13, kLanczos3},
                                            {kTorch, kTorchNearest},
                                            {kTorch, kTorchExact},
                                            {kTorch, kLanczos3},
                                            {kTorch, kTorchLinear},
                                            {kTorch, kTorchCubic},
                                            {kTorchInFloats, kTriangle},
                                            {kTorchInFloats, kPillowCubic},
                                            {kTorchInFloats, kTorchLinear},
                                            {kTorchInFloats, kTorchCubic}};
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

// All that an image's sizes decide about its sampling and its arithmetic.
struct SizeCase {
  bool unchanged;
  bool halves;
  bool grows;        // On either axis.
  bool whole_steps;  // On both.
  bool large_boxes;  // Whether the sum of a whole step's bytes can be too large for float32.
};

// OpenCV's cases for INTER_AREA, and for the halving at which INTER_LINEAR turns into it.
TWINCV_HD constexpr Sampling SamplingFor(Sampling named, SizeCase sizes, DataType depth,
                                         int channels) {
  const bool is_8_bit = depth == DataType::kU8;
  if (is_8_bit && sizes.halves && IsOneOf<Sampling::kLinear, Sampling::kCoverage>(named)) {
    // OpenCV's vector code rounds halves up, as two taps do, but takes no image of two channels.
    return channels == 2 ? Sampling::kBoxSum : Sampling::kLinear;
  }
  if (named != Sampling::kCoverage) return named;
  if (sizes.grows) return Sampling::kAreaGrowing;
  return is_8_bit && sizes.whole_steps ? Sampling::kBoxSum : named;
}

TWINCV_HD constexpr Arithmetic ArithmeticFor(Library library, Sampling sampling, SizeCase sizes,
                                             DataType depth) {
  if (!sizes.unchanged &&
      (library == Library::kTorchInFloats || (HasTorchTaps(sampling) && depth != DataType::kU8)))
    return Arithmetic::kTorchFloat;
  if (depth != DataType::kU8) return Arithmetic::kFloat;
  if (sizes.unchanged || TakesUpToTwoPixels(sampling)) return Arithmetic::kTwoTaps;
  if (sampling == Sampling::kBoxSum && sizes.large_boxes) return Arithmetic::kLongSum;
  return IsOneOf<Sampling::kBoxSum, Sampling::kCoverage>(sampling) ? Arithmetic::kFloat
                                                                   : Arithmetic::kFixed;
}

// Whether MakeSampler gives this arithmetic for an image of some size. Every SizeCase is tried, so
// the answer cannot part from MakeSampler's.
constexpr bool IsPossible(Arithmetic arithmetic, Interpolation interpolation, DataType depth,
                          int channels) {
  static_assert(sizeof(SizeCase) == 5);
  for (int bits = 0; bits < 1 << sizeof(SizeCase); ++bits) {
    const auto bit = [&](int i) { return (bits >> i & 1) != 0; };
    const SizeCase sizes = {bit(0), bit(1), bit(2), bit(3), bit(4)};
    const Sampling sampling = SamplingFor(SamplingOf(interpolation), sizes, depth, channels);
    if (ArithmeticFor(Describe(interpolation).library, sampling, sizes, depth) == arithmetic)
      return true;
  }
  return false;
}

// PyTorch has other code for outputs whose sides add up to at most this. "nearest-exact" and its
// bilinear resize of floats round differently there.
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
  // OpenCV copies an image that keeps its size, whatever the factors.
  const bool copies = source.size() == resized.size();
  const bool whole_steps =
      named == Sampling::kCoverage && IsWholeStep(x.step) && IsWholeStep(y.step);
  const bool halves = x.step == 2 && y.step == 2;
  const int64_t box_area =
      whole_steps || (halves && channels == 2)
          ? int64_t{source.width / resized.width} * (source.height / resized.height)
          : 0;
  const SizeCase sizes = {copies || (x.step == 1 && y.step == 1), halves, x.step < 1 || y.step < 1,
                          whole_steps, box_area * 255 > 1 << 24};
  const Sampling sampling =
      named == Sampling::kTorchExact && resized.width + resized.height > kTorchSmallOutput
          ? Sampling::kTorchExactFused
          : SamplingFor(named, sizes, depth, channels);
  x.sampling = copies || x.step == 1 ? Sampling::kUnchanged : sampling;
  y.sampling = copies || y.step == 1 ? Sampling::kUnchanged : sampling;
  if (copies) x.step = y.step = 1;
  sampler.arithmetic = ArithmeticFor(library, sampling, sizes, depth);

  if (sampler.arithmetic == Arithmetic::kTwoTaps) {
    x.weight_bits = y.weight_bits = kWeightBits;
  } else if (sampler.arithmetic == Arithmetic::kTorchFloat) {
    sampler.by_corners =
        sampling == Sampling::kTorchLinear && resized.width + resized.height <= kTorchSmallOutput;
    if (sampler.by_corners) x.sampling = y.sampling = sampling;
  } else if (sampling == Sampling::kBoxSum) {
    sampler.scale = 1 / static_cast<float>(box_area);
  } else if (sampler.arithmetic == Arithmetic::kFixed && library != Library::kOpenCv) {
    const bool is_torchs = library == Library::kTorch;
    const auto bits_of = [&](const Axis& axis) {
      return axis.sampling == Sampling::kUnchanged ? kWeightBits
             : is_torchs                           ? TorchBits(axis)
                                                   : kPillowBits;
    };
    sampler.column_shift = x.weight_bits = static_cast<uint8_t>(bits_of(x));
    sampler.row_shift = y.weight_bits = static_cast<uint8_t>(bits_of(y));
    sampler.rows_first = FiltersRowsFirst(library, source.size(), resized.size());
  } else if (sampler.arithmetic == Arithmetic::kFixed) {
    x.weight_bits = y.weight_bits = kWeightBits;
    sampler.row_shift = 2 * kWeightBits;
  }
  return sampler;
}

// For INTER_AREA by whole factors, where the image's edge cuts the last boxes short. OpenCV divides
// the sum of such a box by its count, where it multiplies all other sums by a reciprocal.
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

#endif  // TWINCV_COMMON_MATH_SAMPLER_H_
