// Launches of Pillow's resize in float64, on the current device.

#ifndef TWINCV_CUDA_RESIZE_FLOAT64_H_
#define TWINCV_CUDA_RESIZE_FLOAT64_H_

#include <cuda_runtime_api.h>

#include "common/resize_float64.h"

namespace twincv::internal::cuda {

const void* Float64Kernel();

// The jobs are strided.
cudaError_t LaunchResizeInFloat64(const Jobs<Float64Job>& jobs, cudaStream_t stream);

}  // namespace twincv::internal::cuda

#endif  // TWINCV_CUDA_RESIZE_FLOAT64_H_
