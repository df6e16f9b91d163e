// How a block finds its image and its tile.

#ifndef TWINCV_CUDA_ROUTE_CUH_
#define TWINCV_CUDA_ROUTE_CUH_

#include <cstdint>

#include "cuda/kernels.h"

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

// If the launch is strided, its pointers are still those of the first image.
__device__ inline const Route& ListedRoute(const ResizeLaunch& launch) {
  return launch.routes[launch.grid.strided ? 0 : blockIdx.z];
}

__device__ inline Target TargetOf(const ResizeLaunch& launch) {
  Target target = ListedRoute(launch).target;
  target.data += ImageIndex(launch.grid) * launch.grid.target_stride;
  return target;
}

__device__ inline TileBounds BoundsIn(Size size, const Grid& grid, int32_t tile_columns) {
  const int32_t x = blockIdx.x * tile_columns;
  const int32_t y = grid.first_row + blockIdx.y * grid.tile_rows;
  return {x, y, Min(size.width - x, tile_columns), Min(size.height - y, grid.tile_rows)};
}

__device__ inline TileBounds BoundsOf(const ResizeLaunch& launch, int32_t tile_columns) {
  return BoundsIn(ListedRoute(launch).target.size, launch.grid, tile_columns);
}

// Out of line, so that its registers and code do not weigh on launches that never use it.
static __device__ __noinline__ void LowerIndirect(const ResizeLaunch& launch, Route* route) {
  const int32_t image = ImageIndex(launch.grid);
  const IndirectImages& indirect = launch.indirect;
  CropSlot<Box> slot = {};
  if (launch.routing == ResizeLaunch::Routing::kCrops) {
    slot = FindSlot<Box>(launch.crops.table, launch.grid);
  } else {
    slot.frame = ValidView(indirect.batch, image);
  }
  if (slot.skipped) {
    route->arithmetic = Arithmetic::kSkipped;
    return;
  }
  const Rect part = slot.frame == nullptr   ? Rect{}
                    : slot.shape == nullptr ? Whole(slot.frame->size)
                                            : PixelsOf(*slot.shape, slot.frame->size);
  Placement placement;
  *route = MakeLenientRoute(slot.frame, part, indirect.rule, indirect.interpolation, launch.reader,
                            TargetOf(launch), placement);
  route->source.Advance(slot.frame_offset);
  const bool first_tile = blockIdx.x == 0 && blockIdx.y == 0 && launch.grid.first_row == 0;
  if (first_tile && launch.indirect.placements != nullptr)
    launch.indirect.placements[image] = placement;
}

// Puts this block's own route in shared memory. Every thread must call it.
template <bool kMayBeIndirect>
__device__ __forceinline__ void ShareRoute(const ResizeLaunch& launch, Route& shared) {
  if (threadIdx.x == 0) {
    if (kMayBeIndirect && launch.routing != ResizeLaunch::Routing::kListed) {
      LowerIndirect(launch, &shared);
    } else {
      const int32_t image = ImageIndex(launch.grid);
      shared = ListedRoute(launch);
      shared.Advance(image * launch.grid.source_stride, image * launch.grid.target_stride);
    }
  }
  __syncthreads();
}

}  // namespace twincv::internal::cuda

#endif  // TWINCV_CUDA_ROUTE_CUH_
