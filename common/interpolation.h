// Each filter's coefficients, apart from where it is sampled and how its sums are rounded.
#ifndef TWINCV_COMMON_INTERPOLATION_H_
#define TWINCV_COMMON_INTERPOLATION_H_

#include "common/host_device.h"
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

}  // namespace twincv::internal

#endif  // TWINCV_COMMON_INTERPOLATION_H_
