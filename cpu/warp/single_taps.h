// Fetches each tap of a run's windows by itself, where whole windows cannot be loaded:
//
// - beyond the edges, under a border that folds positions back into the source, so that
//   neighbouring taps may lie anywhere;
// - in YUV and planar images that shrink so much that converting the area under a tile would cost
//   more than converting the taps.

#ifndef TWINCV_CPU_WARP_SINGLE_TAPS_H_
#define TWINCV_CPU_WARP_SINGLE_TAPS_H_

#include <cstdint>

#include "cpu/warp/kernels.h"
#include "cpu/warp/runs.h"

namespace twincv::internal::cpu {

struct SingleTapScratch {
  RunPlane<int32_t> pixels;                      // Of the positions, along one axis.
  RunPlane<int32_t> indices[2][kMaxFilterTaps];  // Each tap's column, and its row.
  RunPlane<uint32_t> components[3];
};

// Whether FetchSingleTaps must take a run that has been placed, or is faster than its edges.
inline bool TakesSingleTaps(const WarpCase& which, const PackedPixels& pixels, const PointRun& run,
                            int32_t count) {
  if (HasBackground(which.job.border)) return pixels.is_virtual && run.end > 0;
  return pixels.is_virtual || (run.edge_count * kSingleTapsPerEdge > count &&
                               HasSingleTaps(which.job, which.stages.reader));
}

// Fills the words of the run's windows, and returns how they hold their pixels. Unless the border
// has a background, the run is left with no edges.
PixelLayout FetchSingleTaps(const WarpCase& which, int32_t count, RunScratch& runs,
                            Workspace& workspace);

}  // namespace twincv::internal::cpu

#endif  // TWINCV_CPU_WARP_SINGLE_TAPS_H_
