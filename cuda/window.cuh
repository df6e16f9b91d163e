// Short windows, for kernels that keep their weights in registers.

#ifndef TWINCV_CUDA_WINDOW_CUH_
#define TWINCV_CUDA_WINDOW_CUH_

#include <cstdint>

#include "common/window.h"

namespace twincv::internal::cuda {

template <typename Sum, int kTaps>
struct alignas(16) RowWindow {
  Sum weights[kTaps];
  Reach reach;
};

// Gives `taps` weights, padded with zeros after the window's own or, with `at_end`, before them.
// Out of line: the weights' code is long, and needs many registers.
template <typename Sum>
__device__ __noinline__ Reach FindWindow(const Axis& axis, int32_t output, int taps, bool at_end,
                                         Sum* weights) {
  const Window window(axis, output);
  const int count = window.reach().count();
  for (int i = 0; i < taps; ++i) {
    const int tap = at_end ? i - (taps - count) : i;
    weights[i] = tap >= 0 && tap < count ? window.Weight<Sum>(tap) : 0;
  }
  return window.reach();
}

}  // namespace twincv::internal::cuda

#endif  // TWINCV_CUDA_WINDOW_CUH_
