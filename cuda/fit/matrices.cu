// A thread runs the definition for one shape.

#include "cuda/fit/matrices.h"

#include "cuda/tuning.h"

namespace twincv::internal::cuda {
namespace {

__global__ void __launch_bounds__(kFitThreads) FitEach(const __grid_constant__ FitCall call) {
  if (const int64_t index = blockIdx.x * kFitThreads + threadIdx.x; index < call.count)
    call.Fit(index);
}

}  // namespace

const void* FitFunction() { return reinterpret_cast<const void*>(FitEach); }

cudaError_t LaunchFit(const FitCall& call, Queue& queue) {
  FitCall parameters = call;
  const dim3 blocks(static_cast<unsigned>(DivideRoundingUp<int64_t>(call.count, kFitThreads)));
  return queue.Run({kFitName, FitFunction(), blocks, kFitThreads, &parameters});
}

}  // namespace twincv::internal::cuda
