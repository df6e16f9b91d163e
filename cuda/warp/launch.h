// Splits warps, remaps and affine crops into launches.

#ifndef TWINCV_CUDA_WARP_LAUNCH_H_
#define TWINCV_CUDA_WARP_LAUNCH_H_

#include "common/jobs/crop.h"
#include "common/jobs/warp.h"
#include "cuda/queue.h"

namespace twincv::internal::cuda {

cudaError_t LaunchWarp(const WarpCall& call, Queue& queue);
cudaError_t LaunchMatrixCrops(const CropCall& call, Queue& queue);

}  // namespace twincv::internal::cuda

#endif  // TWINCV_CUDA_WARP_LAUNCH_H_
