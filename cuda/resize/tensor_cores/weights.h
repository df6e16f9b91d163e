// The small kernels that run before tensor_cores_u8.cu. They write each image's plan and weights to
// scratch memory.

#ifndef TWINCV_CUDA_RESIZE_TENSOR_CORES_WEIGHTS_H_
#define TWINCV_CUDA_RESIZE_TENSOR_CORES_WEIGHTS_H_

#include "cuda/resize/kernels.h"
#include "cuda/resize/tensor_cores/plan.h"

namespace twincv::internal::cuda {

// The grid has a z for each image, and the blocks along x share its strips.

// Plans that the host has made. Few travel in small parameters, which launch faster.
template <int kCapacity>
struct ListedWeightLaunch {
  int limbs;
  int32_t first_plan;
  TensorPlan* plans;
  int32_t* owners;  // May be null.
  TensorPlan listed[kCapacity];
};

// Plans that a kernel makes, with one thread for each, from views or boxes. It leaves an image to
// another kernel if its tiles or its table would not fit, and says in `done` whether it has not.
struct IndirectPlanLaunch {
  ResizeLaunch resize;
  TensorBudget budget;
  TensorPlan* plans;
  int32_t* done;
  uint8_t* tables;
  int64_t table_bytes;  // For each image.
};

// The weights of those plans.
struct PlannedWeightLaunch {
  int limbs;
  const TensorPlan* plans;
};

const void* FewWeightsFunction();   // For kFewTensorPlans.
const void* ManyWeightsFunction();  // For kManyTensorPlans.
const void* IndirectPlanFunction();
const void* PlannedWeightsFunction();

}  // namespace twincv::internal::cuda

#endif  // TWINCV_CUDA_RESIZE_TENSOR_CORES_WEIGHTS_H_
