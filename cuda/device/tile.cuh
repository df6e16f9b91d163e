// How a block finds its image and its tile.

#ifndef TWINCV_CUDA_DEVICE_TILE_CUH_
#define TWINCV_CUDA_DEVICE_TILE_CUH_

#include <cstdint>

#include "cuda/launch.h"

namespace twincv::internal::cuda {

// The output pixels of a tile.
struct TileBounds {
  int32_t x;
  int32_t y;
  int32_t columns;
  int32_t rows;

  __device__ bool empty() const { return columns <= 0 || rows <= 0; }
};

__device__ inline int32_t ImageIndex(const Grid& grid) { return grid.first_image + blockIdx.z; }

__device__ inline TileBounds BoundsIn(Size size, const Grid& grid, int32_t tile_columns) {
  const int32_t x = blockIdx.x * tile_columns;
  const int32_t y = grid.first_row + blockIdx.y * grid.tile_rows;
  return {x, y, Min(size.width - x, tile_columns), Min(size.height - y, grid.tile_rows)};
}

}  // namespace twincv::internal::cuda

#endif  // TWINCV_CUDA_DEVICE_TILE_CUH_
