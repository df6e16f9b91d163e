// Patches and masks.

#ifndef TWINCV_CUDA_WRITE_PATCHES_H_
#define TWINCV_CUDA_WRITE_PATCHES_H_

#include "common/jobs/patches.h"
#include "cuda/queue.h"

namespace twincv::internal::cuda {

inline constexpr char kPatchesName[] = "cuda/write/patches";

const void* PatchFunction();
const void* MaskFunction();

cudaError_t LaunchPatches(const PatchCall& call, Queue& queue);
cudaError_t LaunchMasks(const Jobs<MaskJob>& jobs, Queue& queue);

}  // namespace twincv::internal::cuda

#endif  // TWINCV_CUDA_WRITE_PATCHES_H_
