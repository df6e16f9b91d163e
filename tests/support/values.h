// Single values of any type, for tests that work out a result themselves.

#ifndef TWINCV_TESTS_SUPPORT_VALUES_H_
#define TWINCV_TESTS_SUPPORT_VALUES_H_

#include <twincv/twincv.h>

#include <cstdint>

#include "common/math/saturate.h"

namespace twincv::test {

inline double ValueAt(const uint8_t* bytes, DataType type) {
  return internal::VisitType(
      type, [&]<typename T>(T) -> double { return internal::ToWork(internal::Load<T>(bytes)); });
}

inline void SetValue(uint8_t* bytes, DataType type, double value) {
  internal::VisitType(type, [&]<typename T>(T) {
    using namespace internal;  // NOLINT(google-build-using-namespace)
    Store(std::isnan(value) ? Saturate<T>(static_cast<float>(value)) : SaturateNumber<T>(value),
          bytes);
  });
}

// Written out again from the manual, so that a slip in common/ shows.
inline float Normalized(double value, const Normalization& normalization, int channel, float mean) {
  const auto scale = [&](float x, const Scaling& scaling) {
    const float by = scaling.values[channel];
    return scaling.operation == Scaling::Operation::kDivide ? x / by : x * by;
  };
  return scale(scale(static_cast<float>(value), normalization.before) - mean, normalization.after);
}

}  // namespace twincv::test

#endif  // TWINCV_TESTS_SUPPORT_VALUES_H_
