// Short windows, for kernels that keep their weights in registers.

#ifndef TWINCV_CUDA_RESIZE_SHORT_WINDOW_CUH_
#define TWINCV_CUDA_RESIZE_SHORT_WINDOW_CUH_

#include <cstdint>

#include "common/math/sampler.h"
#include "common/math/window.h"

namespace twincv::internal::cuda {

template <typename Sum, int kTaps>
struct alignas(16) RowWindow {
  Sum weights[kTaps];
  Reach reach;
};

// Out of line: the code for all filters is long, and needs many registers.
template <typename Sum>
__device__ __noinline__ Reach FindAnyWindow(const Axis& axis, int32_t output, int taps,
                                            Sum* weights) {
  const Window window(axis, output);
  const int count = window.reach().count();
  for (int tap = 0; tap < taps; ++tap) weights[tap] = tap < count ? window.Weight<Sum>(tap) : 0;
  return window.reach();
}

// Gives kTaps weights, with zeros after the window's own. The usual filter of that length stays in
// registers.
template <int kTaps, typename Sum>
__device__ __forceinline__ Reach FindWindow(const Axis& axis, int32_t output, Sum* weights) {
  if constexpr (kTaps == 1 || kTaps == 2 || kTaps == 4) {
    using enum Interpolation;
    constexpr Interpolation kUsual = kTaps == 1 ? kNearest : kTaps == 2 ? kLinear : kCubic;
    if (axis.sampling == SamplingOf(kUsual)) {
      float folded[kTaps];
      const Reach reach = FoldWeights<Filter<kUsual>>(axis, output, folded);
#pragma unroll
      for (int tap = 0; tap < kTaps; ++tap) weights[tap] = static_cast<Sum>(folded[tap]);
      return {axis.source_begin + reach.first, axis.source_begin + reach.end};
    }
  }
  Sum found[kTaps];
  const Reach reach = FindAnyWindow(axis, output, kTaps, found);
#pragma unroll
  for (int tap = 0; tap < kTaps; ++tap) weights[tap] = found[tap];
  return reach;
}

}  // namespace twincv::internal::cuda

#endif  // TWINCV_CUDA_RESIZE_SHORT_WINDOW_CUH_
