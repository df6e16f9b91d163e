// The sample stage for any number of taps: the source pixels that make one output pixel, and their
// weights.

#ifndef TWINCV_COMMON_MATH_WINDOW_H_
#define TWINCV_COMMON_MATH_WINDOW_H_

#include <cmath>
#include <cstdint>
#include <type_traits>

#include "common/host_device.h"
#include "common/math/axis.h"
#include "common/math/border.h"
#include "common/math/interpolation.h"

namespace twincv::internal {

// Source indices in [first, end), which is never empty. Neither falls as the output index rises.
struct Reach {
  int32_t first;
  int32_t end;

  TWINCV_HD int32_t count() const { return end - first; }
};

// Calls `function` with the Filter of a sampling that has a fixed number of taps.
template <typename Function>
TWINCV_HD auto VisitFilter(Sampling sampling, const Function& function) {
  if (TakesOnePixel(sampling)) return function(Filter<Interpolation::kNearest>());
  if (IsOneOf<Sampling::kOpenCvCubic, Sampling::kTorchCubic>(sampling))
    return function(Filter<Interpolation::kCubic>());
  if (sampling == Sampling::kCatmullRom) return function(Filter<Interpolation::kCatmullRom>());
  if (sampling == Sampling::kLanczos4) return function(Filter<Interpolation::kLanczos4>());
  return function(Filter<Interpolation::kLinear>());
}

// How far an antialiased filter reaches to either side, in source pixels.
TWINCV_HD double SupportOf(const Axis& axis) {
  const double radius = axis.sampling == Sampling::kBox           ? 0.5
                        : axis.sampling == Sampling::kPillowCubic ? 2
                        : axis.sampling == Sampling::kLanczos3    ? 3
                                                                  : 1;
  return radius * Max(axis.step, 1.0);
}

// An upper bound on the taps of any window of the axis.
TWINCV_HD int32_t MaxTaps(const Axis& axis) {
  constexpr double kSlack = 1e-6;  // For the rounding of a window's ends.
  const double taps = IsAntialiased(axis.sampling)           ? 2 * SupportOf(axis) + kSlack + 1
                      : axis.sampling == Sampling::kCoverage ? axis.step + kSlack + 2
                      : axis.sampling == Sampling::kBoxSum
                          ? axis.source_length / axis.resized_length
                          : VisitFilter(axis.sampling, []<typename F>(F) { return F::kTaps; });
  return Min(static_cast<int32_t>(taps), axis.source_length);
}

// The source index of a tap, counted from source_begin, with the edge repeated.
template <typename F>
TWINCV_HD int32_t TapPixel(const Axis& axis, Position position, int tap) {
  return BorderIndex(Border::kReplicate, position.pixel + F::kFirstTap + tap, axis.source_length);
}

// The taps of one of OpenCV's filters in fixed point, with the edge repeated.
template <typename F>
struct FixedTaps {
  TWINCV_HD FixedTaps(const Axis& axis, int32_t output) {
    const Position position = PositionOf(axis, output);
    float weights[F::kTaps];
    F::Weights(position.t, weights);
    for (int tap = 0; tap < F::kTaps; ++tap) {
      index[tap] = axis.source_begin + TapPixel<F>(axis, position, tap);
      weight[tap] = FixedWeight(weights[tap]);
    }
  }

  int32_t index[F::kTaps];
  int32_t weight[F::kTaps];
};

// A window of one of OpenCV's filters, counted from source_begin, and its F::kTaps weights. Taps
// beyond an edge add theirs to the pixel at it, which leaves zeros at the end. Fixed-point weights
// round first.
template <typename F>
TWINCV_HD Reach FoldWeights(const Axis& axis, int32_t output, float* folded) {
  const Position position = PositionOf(axis, output);
  const Reach reach = {TapPixel<F>(axis, position, 0),
                       TapPixel<F>(axis, position, F::kTaps - 1) + 1};
  float weights[F::kTaps];
  F::Weights(position.t, weights);
  TWINCV_UNROLL
  for (int tap = 0; tap < F::kTaps; ++tap) {
    const float weight =
        axis.weight_bits == 0 ? weights[tap] : static_cast<float>(FixedWeight(weights[tap]));
    const int32_t place = TapPixel<F>(axis, position, tap) - reach.first;
    folded[tap] = 0;
    // Constant indices let a GPU keep them in registers.
    TWINCV_UNROLL
    for (int i = 0; i <= tap; ++i) folded[i] += place == i ? weight : 0;
  }
  return reach;
}

// An antialiased filter around one resized pixel. As in Pillow, its window stops at the edges, and
// its values are then divided by their sum, taken from the first to the last.
struct PlacedFilter {
  TWINCV_HD PlacedFilter(const Axis& axis, int32_t resized)
      : centre((resized + 0.5) * axis.step), narrowing(1 / Max(axis.step, 1.0)) {
    const double support = SupportOf(axis);
    reach = {Max(static_cast<int32_t>(centre - support + 0.5), 0),
             Min(static_cast<int32_t>(centre + support + 0.5), axis.source_length)};
  }

  double centre;
  double narrowing;
  Reach reach;  // Counted from source_begin.
};

TWINCV_HD double FilterValue(Sampling sampling, double centre, double narrowing, int32_t index) {
  const double x = (index - centre + 0.5) * narrowing;
  switch (sampling) {
    case Sampling::kBox:
      return BoxFilter(x);
    case Sampling::kTriangle:
      return TriangleFilter(x);
    case Sampling::kHamming:
      return HammingFilter(x);
    case Sampling::kPillowCubic:
      return BicubicFilter(x);
    default:
      return Lanczos3Filter(x);
  }
}

TWINCV_HD double FilterDivisor(double total) { return total == 0 ? 1 : total; }

// To fixed point, with halves away from zero.
TWINCV_HD int32_t RoundFilterWeight(double weight, int bits) {
  return static_cast<int32_t>(weight * (1 << bits) + std::copysign(0.5, weight));
}

// Where PyTorch without antialiasing places a resized pixel: a fraction `t` past a source pixel.
template <typename Real>
struct TorchPosition {
  TWINCV_HD TorchPosition(const Axis& axis, int32_t resized) {
    const Real step =
        static_cast<Real>(axis.source_length) / static_cast<Real>(axis.resized_length);
    Real exact = std::fma(step, static_cast<Real>(resized) + Real{0.5}, Real{-0.5});
    if (axis.sampling == Sampling::kTorchLinear) exact = Max<Real>(exact, 0);
    pixel =
        Min(static_cast<int32_t>(std::floor(static_cast<float>(exact))), axis.source_length - 1);
    t = Clamp<Real>(exact - static_cast<Real>(pixel), 0, 1);
  }

  int32_t pixel;
  Real t;
};

// The weights of its two or four taps on floats.
TWINCV_HD void TorchFloatWeights(Sampling sampling, float t, float* weights) {
  if (sampling == Sampling::kTorchLinear) {
    weights[0] = 1 - t;
    weights[1] = t;
    return;
  }
  weights[0] = TorchCubicFar<false>(t + 1, kTorchPlainA);
  weights[1] = TorchCubicNear<false>(t, kTorchPlainA);
  weights[2] = TorchCubicNear<false>(1 - t, kTorchPlainA);
  weights[3] = TorchCubicFar<false>(1 - t + 1, kTorchPlainA);
}

// Its taps on bytes. Those beyond an edge add their weights to the pixel at it, and then round.
struct TorchTaps {
  TWINCV_HD_COLD TorchTaps(const Axis& axis, int32_t resized) {
    const TorchPosition<double> position(axis, resized);
    const bool is_cubic = axis.sampling == Sampling::kTorchCubic;
    const int first = is_cubic ? -1 : 0;
    const auto index_of = [&](int tap) {
      return Clamp(position.pixel + tap, 0, axis.source_length - 1);
    };
    reach = {index_of(first), index_of(1 - first) + 1};
    for (int tap = first; tap <= 1 - first; ++tap) {
      double& weight = weights[index_of(tap) - reach.first];
      weight += TorchFilter<double>(is_cubic, tap - position.t, kTorchPlainA);
      largest = Max(largest, weight);
    }
  }

  Reach reach;  // Counted from source_begin.
  double weights[4] = {};
  double largest = 0;  // That any weight was while they were added up. It sets their precision.
};

class Window {
 public:
  Window() = default;

  // For an output index in [axis.begin, axis.end).
  TWINCV_HD_COLD Window(const Axis& axis, int32_t output)
      : sampling_(axis.sampling), bits_(axis.weight_bits) {
    const int32_t resized = output - axis.origin;
    if (IsAntialiased(sampling_)) {
      PlaceAntialiased(axis, resized);
    } else if (HasTorchTaps(sampling_)) {
      const TorchTaps taps(axis, resized);
      reach_ = taps.reach;
      for (int tap = 0; tap < reach_.count(); ++tap)
        weights_[tap] = static_cast<float>(RoundFilterWeight(taps.weights[tap], bits_));
    } else if (sampling_ == Sampling::kCoverage) {
      PlaceCoverage(axis, resized);
    } else if (sampling_ == Sampling::kBoxSum) {
      first_ = resized * (axis.source_length / axis.resized_length);
      reach_ = {first_, first_ + axis.source_length / axis.resized_length};
    } else {
      VisitFilter(sampling_,
                  [&]<typename F>(F) { reach_ = FoldWeights<F>(axis, output, weights_); });
    }
    first_ = reach_.first;
    reach_ = {axis.source_begin + reach_.first, axis.source_begin + reach_.end};
  }

  TWINCV_HD Reach reach() const { return reach_; }

  // Of source index reach().first + tap. Sum is float, or int32_t for fixed point.
  template <typename Sum>
  TWINCV_HD_COLD Sum Weight(int32_t tap) const {
    constexpr bool kFixed = std::is_integral_v<Sum>;
    if (IsAntialiased(sampling_)) {
      const double weight = ExactWeight(tap);
      return kFixed ? static_cast<Sum>(RoundFilterWeight(weight, bits_)) : static_cast<Sum>(weight);
    }
    if (sampling_ == Sampling::kBoxSum) return 1;
    if (sampling_ == Sampling::kUnchanged) return static_cast<Sum>(1 << bits_);
    if (sampling_ == Sampling::kCoverage) {
      return static_cast<Sum>(weights_[tap == 0 ? 0 : tap == reach_.count() - 1 ? 2 : 1]);
    }
    return static_cast<Sum>(weights_[tap]);
  }

  // For an antialiased sampling.
  TWINCV_HD double ExactWeight(int32_t tap) const { return Unscaled(first_ + tap) / total_; }

 private:
  // As in OpenCV, a share of a thousandth of a pixel or less is dropped.
  TWINCV_HD void PlaceCoverage(const Axis& axis, int32_t resized) {
    const double low = resized * axis.step;
    const double high = low + axis.step;
    const double cell = Min(axis.step, axis.source_length - low);
    const int32_t last = Min(static_cast<int32_t>(high), axis.source_length - 1);
    const int32_t first = Min(static_cast<int32_t>(std::ceil(low)), last);
    const bool has_head = first - low > 1e-3;
    const bool has_tail = high - last > 1e-3;
    reach_ = {has_head ? first - 1 : first, has_tail ? last + 1 : last};
    weights_[1] = static_cast<float>(1 / cell);
    weights_[2] =
        has_tail ? static_cast<float>(Min(Min(high - last, 1.0), cell) / cell) : weights_[1];
    weights_[0] = has_head        ? static_cast<float>((first - low) / cell)
                  : first == last ? weights_[2]
                                  : weights_[1];
  }

  TWINCV_HD void PlaceAntialiased(const Axis& axis, int32_t resized) {
    const PlacedFilter filter(axis, resized);
    reach_ = filter.reach;
    centre_ = filter.centre;
    narrowing_ = filter.narrowing;
    double total = 0;
    for (int32_t index = reach_.first; index < reach_.end; ++index) total += Unscaled(index);
    total_ = FilterDivisor(total);
  }

  TWINCV_HD_COLD double Unscaled(int32_t index) const {
    return FilterValue(sampling_, centre_, narrowing_, index);
  }

  Reach reach_;
  int32_t first_;  // Counted from source_begin.
  Sampling sampling_;
  uint8_t bits_;
  float weights_[kMaxFilterTaps];  // For a coverage: the first, each inner one, and the last.
  double centre_;                  // These three are for antialiased samplings.
  double narrowing_;
  double total_;
};

}  // namespace twincv::internal

#endif  // TWINCV_COMMON_MATH_WINDOW_H_
