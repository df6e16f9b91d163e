// The table of kernels that find the candidates in a detector's head, and the parameters that they
// share with NMS.

#ifndef TWINCV_CUDA_DETECT_KERNELS_H_
#define TWINCV_CUDA_DETECT_KERNELS_H_

#include <cstdint>

#include "common/jobs/detect.h"
#include "cuda/kernel.h"
#include "cuda/tuning.h"

namespace twincv::internal::cuda {

struct Blocker {
  Box box;
  int32_t group;
};

struct DetectLaunch {
  DetectCall call;
  int32_t first_image;
  // Scratch, by the launch's images: how many keys each has, those keys in any order, and the boxes
  // that suppress.
  int32_t* found;
  Key* keys;
  Blocker* blockers;
  Placement placements[kPlacementsPerLaunch];  // Those from host memory.
};

// The grid of such a kernel has a row of blocks for each image.
using CandidateKernel = Kernel<Head, DetectLaunch>;

Span<const CandidateKernel* const> CandidateKernels();
const CandidateKernel& ChooseKernel(const KernelChooser& chooser, const Head& which);

inline constexpr char kNmsName[] = "cuda/detect/nms";

// It takes a block of kSortedKeys threads for each image.
const void* NmsFunction();

}  // namespace twincv::internal::cuda

#endif  // TWINCV_CUDA_DETECT_KERNELS_H_
