// Launches of the warp kernels, on the current device.

#ifndef TWINCV_CUDA_WARP_H_
#define TWINCV_CUDA_WARP_H_

#include <cuda_runtime_api.h>

#include <bit>
#include <vector>

#include "common/crop.h"
#include "common/warp.h"
#include "cuda/crop_table.h"
#include "cuda/launch.h"

namespace twincv::internal::cuda {

struct WarpLaunch {
  Grid grid;
  int32_t patch_bits;    // A warp of threads makes patches of 2^patch_bits columns.
  int32_t tile_columns;  // For SquareWarpKernel. The others have kTileColumns.
  bool is_crops;
  WarpStages stages;
  // For the 8-bit kernels: where each of a pixel's results goes in a tile row, from its column's
  // start. One that the output has no use for shares the first's place.
  int32_t slots[kMaxChannels];
  Pixel background;  // As those results. For other kernels, the bits of each value of the output.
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

// The kernels take a WarpLaunch, and have kTileColumns threads. The first two are for 8-bit
// sources and up to four taps: packed pixels of 1, 3 or 4 bytes, and any with three components.
const void* PackedWarpKernel(int step, int taps);
const void* ConvertingWarpKernel(int taps);
// Takes the first one's place for a matrix or a coarse, aligned map, where that shrinks the image
// little. Not for Border::kTransparent.
const void* SquareWarpKernel(int step, int taps);
// Up to two taps, from pixels of 1, 3 or 4 values of 2 or 4 bytes to the same.
const void* WideWarpKernel(int value_bytes, int channels, int taps);
TWINCV_HD constexpr int WideTileRows(unsigned pixel_bytes) {
  return Min(static_cast<int>(std::bit_floor(kWideTileBytesPerColumn / pixel_bytes)),
             kMaxWideTileRows);
}
const void* DirectWarpKernel(int taps);

void AppendWarpKernels(std::vector<const void*>& kernels);

cudaError_t LaunchWarp(const WarpCall& call, int multiprocessors, cudaStream_t stream);
cudaError_t LaunchAffineCrops(const CropCall& call, int multiprocessors, cudaStream_t stream);

}  // namespace twincv::internal::cuda

#endif  // TWINCV_CUDA_WARP_H_
