// How a block of a resize finds its job, where that is listed in the parameters.

#ifndef TWINCV_CUDA_RESIZE_JOB_CUH_
#define TWINCV_CUDA_RESIZE_JOB_CUH_

#include "cuda/device/tile.cuh"
#include "cuda/resize/kernels.h"

namespace twincv::internal::cuda {

// If the launch is strided, its pointers are still those of the first image.
__device__ inline const ImageJob& ListedJob(const ResizeLaunch& launch) {
  return launch.jobs[launch.grid.strided ? 0 : blockIdx.z];
}

__device__ inline Target TargetOf(const ResizeLaunch& launch) {
  Target target = ListedJob(launch).target;
  target.data += ImageIndex(launch.grid) * launch.grid.target_stride;
  return target;
}

__device__ inline TileBounds BoundsOf(const ResizeLaunch& launch, int32_t tile_columns) {
  return BoundsIn(ListedJob(launch).target.size, launch.grid, tile_columns);
}

// This block's job, with its own image's pointers.
__device__ __forceinline__ void CopyListedJob(const ResizeLaunch& launch, ImageJob& job) {
  const int32_t image = ImageIndex(launch.grid);
  job = ListedJob(launch);
  job.Advance(image * launch.grid.source_stride, image * launch.grid.target_stride);
}

}  // namespace twincv::internal::cuda

#endif  // TWINCV_CUDA_RESIZE_JOB_CUH_
