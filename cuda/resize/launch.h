// Splits resizes and box crops into launches.

#ifndef TWINCV_CUDA_RESIZE_LAUNCH_H_
#define TWINCV_CUDA_RESIZE_LAUNCH_H_

#include "common/jobs/crop.h"
#include "common/jobs/resize.h"
#include "cuda/queue.h"

namespace twincv::internal::cuda {

cudaError_t LaunchResize(const ResizeCall& call, Queue& queue);
cudaError_t LaunchBoxCrops(const CropCall& call, Queue& queue);

}  // namespace twincv::internal::cuda

#endif  // TWINCV_CUDA_RESIZE_LAUNCH_H_
