// Launches of tensor_cores_u8.cu. Whatever its sizes and formats, a batch takes one, after a launch
// of weights.cu for every kManyTensorPlans images.

#ifndef TWINCV_CUDA_RESIZE_TENSOR_CORES_LAUNCH_H_
#define TWINCV_CUDA_RESIZE_TENSOR_CORES_LAUNCH_H_

#include "cuda/resize/kernels.h"

namespace twincv::internal::cuda {

extern const ResizeKernel kTensorCoresU8;
extern const BatchKernel kTensorBatches;

bool FitsTensorCores(const ResizeCase& which);
bool TensorCoresAreFaster(const ResizeCase& which);

const void* TensorFunction(int limbs);

// Enough scratch for a list of images whose sources and outputs are no larger than these.
size_t TensorScratchBytes(int64_t images, Size source, Size output);

}  // namespace twincv::internal::cuda

#endif  // TWINCV_CUDA_RESIZE_TENSOR_CORES_LAUNCH_H_
