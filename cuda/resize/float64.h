// Pillow's resize in float64.

#ifndef TWINCV_CUDA_RESIZE_FLOAT64_H_
#define TWINCV_CUDA_RESIZE_FLOAT64_H_

#include "common/jobs/resize_float64.h"
#include "cuda/queue.h"

namespace twincv::internal::cuda {

inline constexpr char kFloat64Name[] = "cuda/resize/float64";

const void* Float64Function();

// The jobs are strided.
cudaError_t LaunchResizeInFloat64(const Jobs<Float64Job>& jobs, Queue& queue);

}  // namespace twincv::internal::cuda

#endif  // TWINCV_CUDA_RESIZE_FLOAT64_H_
