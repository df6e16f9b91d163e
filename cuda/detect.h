// Launches of the detection kernels, on the current device.

#ifndef TWINCV_CUDA_DETECT_H_
#define TWINCV_CUDA_DETECT_H_

#include <cuda_runtime_api.h>

#include <cstdint>
#include <vector>

#include "common/detect.h"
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

// All take a DetectLaunch. The first has a thread for each row, and an image for each y of its
// grid. The second has a block of kSortedKeys threads for each image.
const void* DecodeKernel(bool within_rows, DataType type);
const void* NmsKernel();

void AppendDetectKernels(std::vector<const void*>& kernels);

cudaError_t LaunchDetect(const DetectCall& call, cudaStream_t stream);

}  // namespace twincv::internal::cuda

#endif  // TWINCV_CUDA_DETECT_H_
