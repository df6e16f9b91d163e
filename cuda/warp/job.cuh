// How a block of a warp finds its job, and a thread its taps.

#ifndef TWINCV_CUDA_WARP_JOB_CUH_
#define TWINCV_CUDA_WARP_JOB_CUH_

#include <cstdint>

#include "cuda/device/integer_floats.cuh"
#include "cuda/device/tile.cuh"
#include "cuda/warp/kernels.h"

namespace twincv::internal::cuda {

// A position's first tap, and its fractions.
struct FirstTap {
  int32_t x;
  int32_t y;
  float across;
  float down;
};

// As Split of common/math/point_filter.h, for positions within kFarthest. All others, and NaN, give
// taps far outside any image.
template <int kTaps>
__device__ __forceinline__ FirstTap FirstTapAt(Point point) {
  const auto shift = [](float value) {
    return kTaps == 1 ? value + kIntegerBase : __fadd_rd(value, kIntegerBase);
  };
  const float x = shift(point.x);
  const float y = shift(point.y);
  constexpr uint32_t kBias = std::bit_cast<int32_t>(kIntegerBase) - FirstTapOf(kTaps);
  return {static_cast<int32_t>(__float_as_uint(x) - kBias),
          static_cast<int32_t>(__float_as_uint(y) - kBias), point.x - (x - kIntegerBase),
          point.y - (y - kIntegerBase)};
}

// Puts this block's job in shared memory. Every thread must call it.
__device__ __forceinline__ void ShareListedJob(const Grid& grid, const WarpJob& listed,
                                               WarpJob& job) {
  // A word for each thread, with the pointers moved on.
  static_assert(sizeof(WarpJob) / 8 <= kTileColumns && offsetof(WarpJob, source.planes) == 0);
  if (const int word = threadIdx.x; word < sizeof(WarpJob) / 8) {
    const int64_t stride = word < kMaxPlanes                            ? grid.source_stride
                           : word == offsetof(WarpJob, target.data) / 8 ? grid.target_stride
                                                                        : 0;
    int64_t value;
    memcpy(&value, reinterpret_cast<const int64_t*>(&listed) + word, sizeof(value));
    value += ImageIndex(grid) * stride;
    memcpy(reinterpret_cast<int64_t*>(&job) + word, &value, sizeof(value));
  }
  __syncthreads();
}

}  // namespace twincv::internal::cuda

#endif  // TWINCV_CUDA_WARP_JOB_CUH_
