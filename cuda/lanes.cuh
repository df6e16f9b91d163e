// Combines a value from each lane of a warp. All of its threads make each call.

#ifndef TWINCV_CUDA_LANES_CUH_
#define TWINCV_CUDA_LANES_CUH_

#include <cstdint>

#include "cuda/tuning.h"

namespace twincv::internal::cuda {

template <typename T, typename Combine>
__device__ __forceinline__ T ReduceLanes(T value, const Combine& combine) {
#pragma unroll
  for (int distance = kWarpSize / 2; distance > 0; distance /= 2)
    value = combine(value, __shfl_xor_sync(kAllLanes, value, distance));
  return value;
}

// With this lane's own.
__device__ inline int32_t SumUpToLane(int32_t value) {
#pragma unroll
  for (int distance = 1; distance < kWarpSize; distance *= 2) {
    const int32_t below = __shfl_up_sync(kAllLanes, value, distance);
    if (static_cast<int>(threadIdx.x) % kWarpSize >= distance) value += below;
  }
  return value;
}

}  // namespace twincv::internal::cuda

#endif  // TWINCV_CUDA_LANES_CUH_
