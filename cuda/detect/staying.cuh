// NMS within a warp, whose lanes have boxes from the best down.

#ifndef TWINCV_CUDA_DETECT_STAYING_CUH_
#define TWINCV_CUDA_DETECT_STAYING_CUH_

#include "cuda/tuning.h"

namespace twincv::internal::cuda {

// The lanes that stay. `stays` says whether a lane's box has cleared those of earlier warps, and
// `better` has the lower lanes that overlap it. Each round settles at least one more lane.
__device__ inline unsigned Staying(bool stays, unsigned better, bool greedy) {
  unsigned staying = __ballot_sync(kAllLanes, stays && better == 0);
  for (unsigned before = kAllLanes; greedy && staying != before;) {
    before = staying;
    staying = __ballot_sync(kAllLanes, stays && (better & before) == 0);
  }
  return staying;
}

}  // namespace twincv::internal::cuda

#endif  // TWINCV_CUDA_DETECT_STAYING_CUH_
