// Splits a detection into launches, and gives them scratch memory.

#ifndef TWINCV_CUDA_DETECT_LAUNCH_H_
#define TWINCV_CUDA_DETECT_LAUNCH_H_

#include "common/jobs/detect.h"
#include "cuda/queue.h"

namespace twincv::internal::cuda {

cudaError_t LaunchDetect(const DetectCall& call, Queue& queue);

}  // namespace twincv::internal::cuda

#endif  // TWINCV_CUDA_DETECT_LAUNCH_H_
