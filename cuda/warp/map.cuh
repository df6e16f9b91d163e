// Locate of common/math/locator.h for a stretched map, in two steps that a tile's pixels share.

#ifndef TWINCV_CUDA_WARP_MAP_CUH_
#define TWINCV_CUDA_WARP_MAP_CUH_

#include <cstdint>

#include "common/math/locator.h"
#include "cuda/device/instructions.cuh"

namespace twincv::internal::cuda {

// Calls put(axis, row, value) for `rows` of the map's rows, from the first tap of `entry` on, each
// blended across for the output's column `x`.
template <bool kAligned, typename Put>
__device__ __forceinline__ void BlendMapAcross(const Map map, int32_t x, int32_t entry, int rows,
                                               const Put& put) {
  VisitMapTaps(map, [&](auto taps) {
    const Position column = map.axes[0].At(x, taps);
    const PointFilter<taps> filter(map.interpolation, column.t);
#pragma unroll 1
    for (int row = 0; row < rows; ++row) {
      float values[2];
#pragma unroll
      for (int axis = 0; axis < 2; ++axis) {
        float entries[taps];
#pragma unroll
        for (int i = 0; i < taps; ++i) {
          const uint8_t* at = map.Address(axis, map.axes[0].Entry(column.pixel, taps, i),
                                          map.axes[1].Entry(entry, taps, row));
          entries[i] = kAligned ? LoadReadOnly<float>(at) : Load<float>(at);
        }
        values[axis] = filter.Blend(entries);
      }
#pragma unroll
      for (int axis = 0; axis < 2; ++axis) put(axis, row, values[axis]);
    }
  });
}

// Where a row of the output reads the map.
struct MapRow {
  MapRow() = default;
  __device__ MapRow(const Map& map, int32_t y) {
    const Position down = map.axes[1].At(y, TapsOf(map.interpolation));
    filter = {map.interpolation, down.t};
    entry = down.pixel;
  }

  // Takes the first step's results for some columns, and gives values that are yet to become
  // positions.
  template <int kCount>
  __device__ __forceinline__ void Blend(const Map& map, const float (*values)[2][kMaxMapTaps],
                                        Point* points) const {
    const auto blend = [&](const auto& down) {
#pragma unroll
      for (int i = 0; i < kCount; ++i)
        points[i] = {down.Blend(values[i][0]), down.Blend(values[i][1])};
    };
    if (map.interpolation == Interpolation::kNearest) return blend(PointFilter<1>({}, 0));
    map.interpolation == Interpolation::kLinear ? blend(PointFilter<2>({}, filter.t))
                                                : blend(filter);
  }

  PointFilter<kMaxMapTaps> filter;  // With fewer taps, only `t` counts.
  int32_t entry;
};

}  // namespace twincv::internal::cuda

#endif  // TWINCV_CUDA_WARP_MAP_CUH_
