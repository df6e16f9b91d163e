// Launches of the resize kernels, on the current device.
#ifndef TWINCV_CUDA_RESIZE_H_
#define TWINCV_CUDA_RESIZE_H_

#include <cuda_runtime_api.h>

#include <vector>

#include "common/crop.h"
#include "common/resize.h"

namespace twincv::internal::cuda {

// Each of them, at least once.
std::vector<const void*> ResizeKernels();

cudaError_t LaunchResize(const ResizeCall& call, int multiprocessors, cudaStream_t stream);
cudaError_t LaunchBoxCrops(const CropCall& call, int multiprocessors, cudaStream_t stream);

}  // namespace twincv::internal::cuda

#endif  // TWINCV_CUDA_RESIZE_H_
