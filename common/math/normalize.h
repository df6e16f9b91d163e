// Normalisation: the definition, and for 8-bit values a form without division.
#ifndef TWINCV_COMMON_MATH_NORMALIZE_H_
#define TWINCV_COMMON_MATH_NORMALIZE_H_

#include <cmath>
#include <cstdint>

#include "common/host_device.h"
#include "twincv/types.h"

namespace twincv::internal {

// A factor or a divisor.
struct Scale {
  float value;
  // high + low is the factor, or the divisor's reciprocal, to about twice float's precision.
  float high;
  float low;
};

TWINCV_HD constexpr Scale UnitScale() { return {1, 1, 0}; }

TWINCV_HD Scale MakeScale(float value, bool divides) {
  const double factor = divides ? 1.0 / value : value;
  const auto high = static_cast<float>(factor);
  const auto low = static_cast<float>(factor - high);
  // A zero of the other sign would turn a product of -0 into +0.
  return {value, high, low == 0 ? std::copysign(0.0f, high) : low};
}

struct ChannelNormalizer {
  Scale before;
  float mean;
  Scale after;
};

struct Divisions {
  bool before;
  bool after;
};

// The definition: three float32 roundings.
TWINCV_HD float Normalize(float x, const ChannelNormalizer& channel, Divisions divides) {
  x = divides.before ? x / channel.before.value : x * channel.before.value;
  x -= channel.mean;
  return divides.after ? x / channel.after.value : x * channel.after.value;
}

// The steps that come before a resize of floats, and those that are left after it.
TWINCV_HD ChannelNormalizer StepsBefore(ResizeOn on, const ChannelNormalizer& all) {
  if (on == ResizeOn::kNormalized) return all;
  return {on == ResizeOn::kScaled ? all.before : UnitScale(), 0, UnitScale()};
}

TWINCV_HD ChannelNormalizer StepsAfter(ResizeOn on, const ChannelNormalizer& all) {
  if (on == ResizeOn::kNormalized) return {UnitScale(), 0, UnitScale()};
  return {on == ResizeOn::kScaled ? UnitScale() : all.before, all.mean, all.after};
}

// ONNX's QuantizeLinear, before the result saturates.
TWINCV_HD float Quantize(float x, float scale, int32_t zero_point) {
  return std::rint(x / scale) + static_cast<float>(zero_point);
}

// Nearly always the bits of Normalize. A plan uses it only after comparing the two on all 256
// inputs.
TWINCV_HD float NormalizeByFma(float x, const ChannelNormalizer& channel) {
  x = std::fma(x, channel.before.high, x * channel.before.low);
  x -= channel.mean;
  return std::fma(x, channel.after.high, x * channel.after.low);
}

}  // namespace twincv::internal

#endif  // TWINCV_COMMON_MATH_NORMALIZE_H_
