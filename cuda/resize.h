// Launches of the resize kernels, on the current device.
#ifndef TWINCV_CUDA_RESIZE_H_
#define TWINCV_CUDA_RESIZE_H_

#include <cuda_runtime_api.h>

#include "common/resize.h"

namespace twincv::internal::cuda {

// CUDA otherwise loads a kernel at its first launch, which allocates and may synchronise.
cudaError_t LoadResizeKernels();

cudaError_t LaunchResize(const ResizeCall& call, int multiprocessors, cudaStream_t stream);

}  // namespace twincv::internal::cuda

#endif  // TWINCV_CUDA_RESIZE_H_
