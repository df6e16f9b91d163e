// Splits a call into launches.

#ifndef TWINCV_CUDA_LAUNCH_H_
#define TWINCV_CUDA_LAUNCH_H_

#include <cuda_runtime_api.h>

#include <cstdint>

#include "common/host_device.h"
#include "common/jobs/jobs.h"
#include "cuda/queue.h"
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

template <typename Parameters>
using Function = void (*)(Parameters);

struct LaunchSize {
  Size size;  // It covers the largest output.
  int32_t images;
  int multiprocessors;
};

// How blocks share an image. Tall tiles spread the cost of a block's set-up, so they start at
// `most_rows`, and are halved while a multiprocessor would get too few.
struct Tiling {
  int32_t across;  // Blocks side by side.
  int threads;
  int32_t most_rows;
  int32_t fewest_rows = kMaxSide;
  int tiles_per_multiprocessor = 0;
};

// `parameters` is the function's one argument, and has a Grid `grid`.
template <typename Parameters>
cudaError_t LaunchTiles(Queue& queue, const char* kernel, const void* function,
                        Parameters& parameters, const Tiling& tiling, int32_t height,
                        int32_t images) {
  Grid& grid = parameters.grid;
  grid.tile_rows = tiling.most_rows;
  while (grid.tile_rows > tiling.fewest_rows &&
         int64_t{images} * tiling.across * DivideRoundingUp(height, grid.tile_rows) <
             int64_t{queue.gpu.multiprocessors} * tiling.tiles_per_multiprocessor)
    grid.tile_rows /= 2;
  const int32_t band = kMaxGridSide * grid.tile_rows;
  for (grid.first_row = 0; grid.first_row < height; grid.first_row += band) {
    const int32_t down = DivideRoundingUp(Min(height - grid.first_row, band), grid.tile_rows);
    if (const cudaError_t error = queue.Run(
            {kernel, function, dim3(tiling.across, down, images), tiling.threads, &parameters}))
      return error;
  }
  return cudaSuccess;
}

// The same for a row of a table.
template <typename Row, typename Case, typename Parameters>
cudaError_t LaunchRow(Queue& queue, const Row& row, const Case& which, Parameters& parameters,
                      Size size, int32_t images) {
  const Tiling tiling = row.prepare(parameters, {size, images, queue.gpu.multiprocessors});
  return LaunchTiles(queue, row.name, row.FunctionFor(which), parameters, tiling, size.height,
                     images);
}

}  // namespace twincv::internal::cuda

#endif  // TWINCV_CUDA_LAUNCH_H_
