// Crops' matrices from shapes that are on a GPU.

#ifndef TWINCV_CUDA_FIT_MATRICES_H_
#define TWINCV_CUDA_FIT_MATRICES_H_

#include "common/jobs/fit.h"
#include "cuda/queue.h"

namespace twincv::internal::cuda {

inline constexpr char kFitName[] = "cuda/fit/matrices";

const void* FitFunction();
cudaError_t LaunchFit(const FitCall& call, Queue& queue);

}  // namespace twincv::internal::cuda

#endif  // TWINCV_CUDA_FIT_MATRICES_H_
