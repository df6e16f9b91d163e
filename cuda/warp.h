// Launches of the warp kernels, on the current device.

#ifndef TWINCV_CUDA_WARP_H_
#define TWINCV_CUDA_WARP_H_

#include <cuda_runtime_api.h>

#include <vector>

#include "common/crop.h"
#include "common/warp.h"
#include "cuda/crop_table.h"
#include "cuda/launch.h"

namespace twincv::internal::cuda {

struct WarpLaunch {
  Grid grid;
  int32_t patch_bits;  // A warp of threads makes patches of 2^patch_bits columns.
  bool is_crops;
  WarpStages stages;
  // For the 8-bit kernels: where each of a pixel's results goes in a tile row, from its column's
  // start. One that the output has no use for shares the first's place.
  int32_t slots[kMaxChannels];
  Pixel background;  // As those results.
  union {
    WarpJob jobs[kJobsPerLaunch];
    CropJobs<WarpJob> crops;
  };
};

// The kernels take a WarpLaunch, and make tiles of kTileColumns. The first two are for 8-bit
// sources and up to four taps: packed pixels of 1, 3 or 4 bytes, and any with three components.
const void* PackedWarpKernel(int step, int taps);
const void* ConvertingWarpKernel(int taps);
// Up to two taps, from float32 pixels of 1, 3 or 4 channels to the same.
const void* FloatWarpKernel(int channels, int taps);
const void* DirectWarpKernel(int taps);

void AppendWarpKernels(std::vector<const void*>& kernels);

cudaError_t LaunchWarp(const WarpCall& call, int multiprocessors, cudaStream_t stream);
cudaError_t LaunchAffineCrops(const CropCall& call, int multiprocessors, cudaStream_t stream);

}  // namespace twincv::internal::cuda

#endif  // TWINCV_CUDA_WARP_H_
