// The tables of kernels that find the candidates in a detector's head and that suppress them, and
// their parameters.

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
  // Scratch, by the launch's images: how many keys each has, those keys in any order, and the NMS
  // kernel's own.
  int32_t* found;
  Key* keys;
  uint8_t* scratch;
  size_t scratch_pitch;
  Placement placements[kPlacementsPerLaunch];  // Those from host memory.

  // For the launch's image with this index.
  TWINCV_HD const Placement* PlacementOf(int32_t index) const {
    return call.placements == nullptr ? nullptr
           : call.placements_on_host  ? &placements[index]
                                      : &call.placements[first_image + index];
  }
};

// The grid of such a kernel has a row of blocks for each image.
using CandidateKernel = Kernel<Head, DetectLaunch>;

Span<const CandidateKernel* const> CandidateKernels();
const CandidateKernel& ChooseKernel(const KernelChooser& chooser, const Head& which);

struct NmsKernel {
  const char* name;
  uint32_t needs = 0;
  bool (*can_run)(const DetectCall&) = Always;
  bool (*is_faster)(const DetectCall&) = Always;
  Span<const Function<DetectLaunch>> functions;
  size_t (*scratch_bytes)(const DetectCall&);  // For one image.
  cudaError_t (*launch)(DetectLaunch&, int32_t images, Queue&);
};

Span<const NmsKernel* const> NmsKernels();
const NmsKernel& ChooseKernel(const KernelChooser& chooser, const DetectCall& which);

}  // namespace twincv::internal::cuda

#endif  // TWINCV_CUDA_DETECT_KERNELS_H_
