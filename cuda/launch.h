// Splits a call into launches.

#ifndef TWINCV_CUDA_LAUNCH_H_
#define TWINCV_CUDA_LAUNCH_H_

#include <cuda_runtime_api.h>

#include <cstdint>

#include "common/host_device.h"
#include "common/jobs.h"
#include "cuda/tuning.h"
#include "twincv/types.h"

namespace twincv::internal::cuda {

// The part of a call that one launch makes. Its grid is (tile columns, tile rows, images).
struct Grid {
  bool strided;
  int32_t tile_rows;
  int32_t first_row;      // These two are where the grid starts,
  int32_t first_image;    // as one call can exceed its limits.
  int64_t source_stride;  // 0 unless strided.
  int64_t target_stride;
};

inline constexpr int32_t kMaxGridSide = 65535;  // In y and z.

// Calls `launch(jobs, count, size)` for runs of jobs that are `alike`, with `grid` set for each.
// `size` covers the largest of them, so an image that would leave most of that idle starts another.
template <typename Job, typename SizeOf, typename Alike, typename Launch>
cudaError_t ForEachRun(const Jobs<Job>& all, Grid& grid, const SizeOf& size_of, const Alike& alike,
                       const Launch& launch) {
  grid = {all.strided,
          0,
          0,
          0,
          all.strided ? all.source_stride : 0,
          all.strided ? all.target_stride : 0};
  for (int32_t count = 0; grid.first_image < all.count; grid.first_image += count) {
    const auto remaining = static_cast<int32_t>(all.count - grid.first_image);
    const Job* jobs = all.strided ? all.list : all.list + grid.first_image;
    Size size = size_of(jobs[0]);
    int64_t pixels = int64_t{size.width} * size.height;
    for (count = 1; !all.strided && count < Min(remaining, kJobsPerLaunch); ++count) {
      const Size next = size_of(jobs[count]);
      const Size both = {Max(size.width, next.width), Max(size.height, next.height)};
      pixels += int64_t{next.width} * next.height;
      const int64_t idle = int64_t{both.width} * both.height * (count + 1) - pixels;
      if (!alike(jobs[0], jobs[count]) || idle > kMaxIdlePixels + pixels) break;
      size = both;
    }
    if (all.strided) count = Min(remaining, kMaxGridSide);
    if (const cudaError_t error = launch(jobs, count, size)) return error;
  }
  return cudaSuccess;
}

// `parameters` is the kernel's one argument, and has a Grid `grid` whose tile_rows is set.
template <typename Parameters>
cudaError_t LaunchTiles(const void* kernel, Parameters& parameters, int32_t across, int32_t height,
                        int32_t count, int threads, cudaStream_t stream) {
  Grid& grid = parameters.grid;
  const int32_t band = kMaxGridSide * grid.tile_rows;
  for (grid.first_row = 0; grid.first_row < height; grid.first_row += band) {
    const int32_t down = DivideRoundingUp(Min(height - grid.first_row, band), grid.tile_rows);
    void* arguments[] = {&parameters};
    if (const cudaError_t error = cudaLaunchKernel(kernel, dim3(across, down, count), dim3(threads),
                                                   arguments, 0, stream))
      return error;
  }
  return cudaSuccess;
}

}  // namespace twincv::internal::cuda

#endif  // TWINCV_CUDA_LAUNCH_H_
