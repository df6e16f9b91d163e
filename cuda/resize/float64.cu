// Pillow's resize in float64, with both passes in one kernel. A tile has a lane for each output of
// the first pass's axis, and a warp for each of the second's. The warps put the first pass of a
// group of source lines in shared memory, and each thread then adds those in its own window.

#include "cuda/resize/float64.h"

#include <cstdint>

#include "cuda/launch.h"

namespace twincv::internal::cuda {
namespace {

struct Float64Launch {
  Grid grid;
  Float64Job job;
};

template <typename T>
__device__ void ResizeTile(const Float64Job& job, int32_t left, int32_t top,
                           double (*lines)[kWarpSize]) {
  const int lane = threadIdx.x % kWarpSize;
  const int warp = threadIdx.x / kWarpSize;
  const Axis& first = job.rows_first ? job.rows : job.columns;
  const Axis& second = job.rows_first ? job.columns : job.rows;
  const int32_t i = (job.rows_first ? top : left) + lane;
  const int32_t start = job.rows_first ? left : top;
  const int32_t last = Min(start + kFloat64Warps, second.end) - 1;
  const Window across(first, Min(i, first.end - 1));
  const Window own(second, Min(start + warp, last));
  const int32_t end = Window(second, last).reach().end;
  double sum = EmptyFloat64Sum(second);
  for (int32_t group = Window(second, start).reach().first; group < end; group += kFloat64Warps) {
    if (group + warp < end) lines[warp][lane] = FirstFloat64Pass<T>(job, across, group + warp);
    __syncthreads();
    for (int32_t line = Max(group, own.reach().first);
         line < Min(group + kFloat64Warps, own.reach().end); ++line) {
      sum += lines[line - group][lane] * Float64Weight(second, own, line - own.reach().first);
    }
    __syncthreads();
  }
  const int32_t j = start + warp;
  if (i < first.end && j <= last) {
    Store(RoundFloat64Sum<T>(sum),
          job.target.Row(0, job.rows_first ? i : j) + (job.rows_first ? j : i) * sizeof(T));
  }
}

__host__ __device__ int32_t TileColumns(const Float64Job& job) {
  return job.rows_first ? kFloat64Warps : kWarpSize;
}

__global__ void __launch_bounds__(kWarpSize* kFloat64Warps)
    ResizeTiles(const __grid_constant__ Float64Launch launch) {
  __shared__ double lines[kFloat64Warps][kWarpSize];
  const Grid& grid = launch.grid;
  const int64_t image = grid.first_image + blockIdx.z;
  Float64Job job = launch.job;
  job.Advance(image * grid.source_stride, image * grid.target_stride);
  VisitFloat64JobType(job.type, [&]<typename T>(T) {
    ResizeTile<T>(job, blockIdx.x * TileColumns(job), grid.first_row + blockIdx.y * grid.tile_rows,
                  lines);
  });
}

}  // namespace

const void* Float64Function() { return reinterpret_cast<const void*>(ResizeTiles); }

cudaError_t LaunchResizeInFloat64(const Jobs<Float64Job>& jobs, Queue& queue) {
  Float64Launch launch = {{}, jobs.list[0]};
  const auto size_of = [](const Float64Job& job) { return job.target.size; };
  const auto alike = [](const Float64Job&, const Float64Job&) { return true; };
  return ForEachRun(
      jobs, launch.grid, size_of, alike, [&](const Float64Job*, int32_t count, Size size) {
        constexpr int kThreads = kWarpSize * kFloat64Warps;
        const int32_t columns = TileColumns(launch.job);
        const Tiling tiling = {DivideRoundingUp(size.width, columns), kThreads, kThreads / columns};
        return LaunchTiles(queue, kFloat64Name, Float64Function(), launch, tiling, size.height,
                           count);
      });
}

}  // namespace twincv::internal::cuda
