// The table of kernels for warps and remap, and the parameters that they take.

#ifndef TWINCV_CUDA_WARP_KERNELS_H_
#define TWINCV_CUDA_WARP_KERNELS_H_

#include "common/jobs/crop.h"
#include "common/jobs/warp.h"
#include "cuda/crop_table.h"
#include "cuda/kernel.h"

namespace twincv::internal::cuda {

struct WarpLaunch {
  Grid grid;
  int32_t patch_bits;    // A warp of threads makes patches of 2^patch_bits columns.
  int32_t tile_columns;  // For shared_u8.cu. The others have kTileColumns.
  bool is_crops;
  WarpStages stages;
  // For the 8-bit kernels: where each sampled channel goes in a tile row, from its column's start.
  // A channel that the output drops is stored over by the first.
  int32_t slots[kMaxChannels];
  Pixel background;  // By sampled channel, or for other kernels the bits of each output value.
  union {
    WarpJob jobs[kJobsPerLaunch];
    CropJobs<WarpJob> crops;
  };
};

// Whether every offset in a plane of the source has 32 bits.
TWINCV_HD bool HasShortOffsets(const WarpJob& job, int plane) {
  const uint64_t pitch = Magnitude(job.source.pitches[plane]);
  return pitch < INT32_MAX && pitch * job.size.height < INT32_MAX;
}

TWINCV_HD bool IsAligned(const Map& map) {
  return (reinterpret_cast<uintptr_t>(map.planes[0]) | reinterpret_cast<uintptr_t>(map.planes[1]) |
          map.pitches[0] | map.pitches[1]) %
             sizeof(float) ==
         0;
}

struct WarpCase {
  int taps() const { return TapsOf(stages.interpolation); }
  int step() const { return stages.reader.components[0].step; }
  // Whether its pixels are packed, with 1, 3 or 4 values.
  bool IsPacked() const;
  // Which sampled channel one of the output's is. A packed pixel's are in the order of its values.
  int SampledChannel(int output_channel) const;

  const WarpStages& stages;
  Span<const WarpJob> jobs;  // Of one launch. Empty for crops, which each block works out itself.
};

using WarpKernel = Kernel<WarpCase, WarpLaunch>;

Span<const WarpKernel* const> WarpKernels();
const WarpKernel& ChooseKernel(const KernelChooser& chooser, const WarpCase& which);

// These two set a launch's background: for the 8-bit kernels, with its slots, and for the others.
void PrepareBytes(WarpLaunch& launch);
void PrepareValues(WarpLaunch& launch);

// For the kernel of tiles.cuh, where a thread takes `rows_at_once` rows of its patch.
Tiling PatchTiling(const WarpLaunch& launch, Size size, int32_t most_rows, int rows_at_once);

}  // namespace twincv::internal::cuda

#endif  // TWINCV_CUDA_WARP_KERNELS_H_
