// CUB's reductions and scans over the lanes of a warp. All of its threads make each call.

#ifndef TWINCV_CUDA_DEVICE_LANES_CUH_
#define TWINCV_CUDA_DEVICE_LANES_CUH_

#include <cstdint>
#include <cub/warp/warp_reduce.cuh>
#include <cub/warp/warp_scan.cuh>

#include "cuda/tuning.h"

namespace twincv::internal::cuda {

// Every lane gets the result.
template <typename T, typename Combine>
__device__ __forceinline__ T ReduceLanes(T value, const Combine& combine) {
  typename cub::WarpReduce<T>::TempStorage unused;  // A whole warp takes only shuffles.
  return __shfl_sync(kAllLanes, cub::WarpReduce<T>(unused).Reduce(value, combine), 0);
}

// The sum of this lane's value and those of all lower lanes.
__device__ inline int32_t SumUpToLane(int32_t value) {
  cub::WarpScan<int32_t>::TempStorage unused;
  cub::WarpScan<int32_t>(unused).InclusiveSum(value, value);
  return value;
}

}  // namespace twincv::internal::cuda

#endif  // TWINCV_CUDA_DEVICE_LANES_CUH_
