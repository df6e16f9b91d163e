// The exponential from IEEE additions and multiplications alone. Those of libm and of CUDA differ
// in the last bit. This one is good to about one unit in the last place.

#ifndef TWINCV_COMMON_MATH_EXPONENTIAL_H_
#define TWINCV_COMMON_MATH_EXPONENTIAL_H_

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "common/host_device.h"

namespace twincv::internal {

// The terms of Taylor's series from the power kPower to kLast, over x^kPower.
template <int kLast, int kPower = 0, int64_t kFactorial = 1, typename Real>
TWINCV_HD Real ExponentialSeries(Real x) {
  constexpr auto kTerm = static_cast<Real>(1.0 / kFactorial);
  if constexpr (kPower == kLast) {
    return kTerm;
  } else {
    return kTerm + x * ExponentialSeries<kLast, kPower + 1, kFactorial*(kPower + 1)>(x);
  }
}

// For a float or double of up to 0. A result that would be subnormal is 0, and NaN stays NaN.
template <typename Real>
TWINCV_HD Real Exp(Real x) {
  constexpr bool kIsFloat = std::is_same_v<Real, float>;
  using Bits = std::conditional_t<kIsFloat, uint32_t, uint64_t>;
  constexpr int kFractionBits = std::numeric_limits<Real>::digits - 1;
  // Adding this rounds to a whole number, which then lies in the low bits.
  constexpr auto kRounder = static_cast<Real>(Bits{3} << (kFractionBits - 1));
  if (!(x >= (kIsFloat ? -87 : -708))) return x < 0 ? 0 : x;
  const Real shifted = x * static_cast<Real>(0x1.71547652b82fep0) + kRounder;
  const Real twos = shifted - kRounder;
  // The first part of log(2) is short enough for its product to be exact.
  const Real rest = x - twos * Real{0x1.62e4p-1} - twos * static_cast<Real>(0x1.7f7d1cf79abcap-20);
  const Bits power = (std::bit_cast<Bits>(shifted) << kFractionBits) + std::bit_cast<Bits>(Real{1});
  return ExponentialSeries<kIsFloat ? 7 : 13>(rest) * std::bit_cast<Real>(power);
}

// It is worked out in doubles, so that a higher logit never gives a lower result.
TWINCV_HD_COLD float Sigmoid(float logit) {
  const double small = Exp<double>(-std::fabs(logit));
  return static_cast<float>((logit < 0 ? small : 1) / (1 + small));
}

}  // namespace twincv::internal

#endif  // TWINCV_COMMON_MATH_EXPONENTIAL_H_
