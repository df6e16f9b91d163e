// Samples the pixels of a run whose windows lie at the source's edges. Their taps are collected one
// by one, with the border applied, and then blended as vectors.

#ifndef TWINCV_CPU_WARP_EDGES_H_
#define TWINCV_CPU_WARP_EDGES_H_

#include "cpu/warp/runs.h"

namespace twincv::internal::cpu {

struct EdgeScratch {
  FloatPlane blended[kMaxChannels];
};

// Overwrites those pixels in `sampled`, which has a plane for each channel. It uses up the run.
void SampleEdges(const WarpCase& which, const FloatPlane* background, RunScratch& scratch,
                 Workspace& workspace, FloatPlane* sampled);

}  // namespace twincv::internal::cpu

#endif  // TWINCV_CPU_WARP_EDGES_H_
